#!/usr/bin/env bash
# Threads that end within a period of sampling get their share of the time. The program's own clocks tell what that is.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
[ -z "$EMULATOR" ] || skip_all "an emulator takes longer to start a thread than these threads live"
[ "$ARCH" != generic ] || skip_all "without a back end, samples have no callers"

methods='ShortThreads:(OneMs|ThreeMs|TwentyMs|Steady) '

# record_threads OPTIONS WIDTH MILLISECONDS: leaves the program's figures in the file `truth`.
record_threads() {
    choose ShortThreads
    run profiled "output=short.logprof,$1" "${program[@]}" "${@:2}"
    exits "the program" 0
    echo "$out" > truth
    load short.logprof
}

# true_ns METHOD_REGEX: the CPU time that the program measured in those methods.
true_ns() {
    awk -v methods="$1" '$1 ~ methods { sum += $2 } END { printf "%.0f\n", sum }' truth
}

# The error of a share is by chance about 1.3 points at this rate and length.
shares_are_true() {
    local method
    record_threads sample=250 8 1200
    for method in OneMs ThreeMs TwentyMs Steady; do
        between "$method has its share of the CPU time, within 5 points" \
            "$(jq -n "$(share cpu ":$method " "$methods") - $(true_ns $method) / $(true_ns .)")" -0.05 0.05
    done
}
on_mono_and_newest_dotnet shares_are_true

totals_are_true() {
    local short=':(OneMs|ThreeMs|TwentyMs) '
    record_threads sample-real 1000 600
    between "threads that run side by side have their CPU time" "$(jq -n "$(weight cpu "$short") / $(true_ns Ms)")" 0.8 1.15
    like "a note says that single threads are estimates" "$(query .notes)" "more CPU time than it lived"
    between "there are about 100 samples for each second of it" \
        "$(query '([.samples[].samples] | add) / ([.samples[].self_ns] | add) * 1e9')" 50 150
    record_threads nodefaults,sample-real=250 1 500
    between "the wall time of the threads that ended is as long as they lived" \
        "$(query '[.threads[] | select(.end_ns and .name != "main")] | (map(.wall_ns) | add) / (map(.end_ns - .start_ns) | add)')" 0.8 1.2
    at_least "threads of 1 and 3 ms have wall samples" "$(jq -n "$(weight wall ':(OneMs|ThreeMs) ') / $(true_ns 'One|Three')")" 0.6
}
if has_part mono && [ "$MONO" ] && [ "$MCS" ]; then
    runtime=mono label=Mono totals_are_true
fi

done_testing
