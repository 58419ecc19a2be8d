#!/usr/bin/env bash
# Compile time is CPU time wherever it is summed, and wall time only in a trace.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
decode_quickly

load "$SOURCE_DIR/tests/golden/v1-stub-x86_64.logprof"
label="a log without CPU times"
like "the summary says that it has wall time" "$(logprof report --section=summary "$log")" "Compiled .* of wall time"
like "a note says so too" "$(query .notes)" "no CPU time for [0-9]+ of its compilations"

need_tool taskset
first_cpu=$(taskset -cp $$ | sed -E 's/.*: ([0-9]+).*/\1/')

# slices_ns NAME_REGEX: the summed lengths of the loaded log's compilations in a trace.
slices_ns() {
    logprof export --format=chrome --kind=jit "$log" 2> /dev/null |
        jq --arg name "$1" '[.traceEvents[] | select(.cat == "jit" and (.name | test($name))) | if .ph == "E" then .ts else -.ts end] | add * 1000'
}

crowd_on_one_cpu() {
    if [ "$EMULATOR" ]; then
        skip "compilations on one CPU" "they take too long behind an emulator"
        return
    fi
    choose CompileCrowd
    run taskset -c "$first_cpu" profiled output=crowd.logprof "${program[@]}"
    exits "the program" 0
    load crowd.logprof
    local generated total
    generated=$(query '[.jit[] | select(.method | test("Generated")).compile_ns] | add')
    total=$(query '[.jit[].compile_ns] | add')
    between "compile time is most of the CPU time that the threads measured around it" "$(jq -n "$generated / $out")" 0.6 1
    is "folded stacks have the same total" "$(weight jit .)" "$total"
    like "the summary says that it is CPU time" "$(logprof report --section=summary "$log")" "Compiled .* of CPU time"
    is "no note speaks of wall time" "$(query '.notes | any(test("wall time"))')" false
    at_least "a trace has the longer spans of the wall clock" "$(jq -n "$(slices_ns Generated) / $out")" 1.3
}
on_mono_and_newest_dotnet crowd_on_one_cpu

# Mono runs the static constructor, which sleeps for a second, while it compiles Use.
if has_part mono && [ "$MONO" ] && [ "$MCS" ]; then
    profile Phases ""
    at_least "a compilation's slice encloses what ran within it" "$(slices_ns '^Compile Phases:Use ')" 9e8
    between "its compile time leaves that out" "$(row jit 'Phases:Use ()' .compile_ns)" 1 5e8
fi

done_testing
