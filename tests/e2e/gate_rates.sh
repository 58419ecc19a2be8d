#!/usr/bin/env bash
# How often `diff --fail-over` is wrong about real runs of tests/programs/Steady.cs. It prints the figures as comments.
#
# At full length, 15 identical runs give 105 pairs, and 20 runs with 20% more work are each compared with one of those.
# The times need an otherwise idle machine. KINDS, a regular expression, chooses among the kinds.
#
# With QUICK set, it makes four runs, and judges only kinds that no load can change. The limit is then eight standard
# errors away from both amounts of work, so that chance cannot fail it. tests/unit/gate.c has every kind, in seeded runs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
[ -z "$EMULATOR" ] || skip_all "the runs would take hours behind an emulator"

if [ "${QUICK:-}" ]; then
    same_runs=3 larger_runs=1 growth=50 limit=20 mistakes=0
else
    same_runs=15 larger_runs=20 growth=20 limit=10 mistakes=1
fi

# record_run NAME PERCENT: also writes the CPU time that the shell measured to NAME.cpu.
record_run() {
    local TIMEFORMAT='%U + %S'
    { time checked profiled "nodefaults,$options,output=$1.log" "${program[@]}" "$2" "${phases[@]}" > /dev/null 2>&1; } 2> "$1.cpu"
}

# gate KIND BEFORE AFTER GROWTH: prints "failed" or "passed". On a shared machine the same work takes more CPU time in one run
# than in the next, which no gate can tell from a regression. It adds "uneven" if that moved GROWTH by half of the limit.
gate() {
    local speed=
    [[ $1 != cpu && $1 != jit ]] ||
        speed=$(jq -rn "100 * ($(cat "$3.cpu")) / ($(cat "$2.cpu")) - 100 - $4 | if fabs > $limit / 2 then \"uneven\" else \"\" end")
    run logprof diff --kind="$1" --fail-over=$limit "$2.log" "$3.log"
    if [[ $status = 1 && $err = *"regression over"* ]]; then
        echo "failed $speed"
    elif [ "$status" = 0 ]; then
        echo "passed $speed"
    else
        note_failure "diff ended with status $status: $err"
    fi
}

# Which run of a pair comes first alternates, so that no run is always the baseline.
judge_same_runs() {
    local i j
    for ((i = 0; i < same_runs; i++)); do
        for ((j = 0; j < i; j++)); do
            if (((i + j) % 2)); then gate "$1" same$i same$j 0; else gate "$1" same$j same$i 0; fi
        done
    done
}

judge_larger_runs() {
    local i
    for ((i = 0; i < larger_runs; i++)); do gate "$1" same$((i % same_runs)) larger$i $growth; done
}

# measure OPTIONS PHASES KIND...
measure() {
    local options=$1 phases kinds kind i pairs=$((same_runs * (same_runs - 1) / 2))
    read -ra phases <<< "$2"
    mapfile -t kinds < <(printf '%s\n' "${@:3}" | grep -Ex "${KINDS:-.*}")
    ((${#kinds[@]})) || return 0
    for ((i = 0; i < same_runs || i < larger_runs; i++)); do
        ((i >= same_runs)) || record_run same$i 100
        ((i >= larger_runs)) || record_run larger$i $((100 + growth))
    done
    for kind in "${kinds[@]}"; do
        judge_same_runs "$kind" > same
        judge_larger_runs "$kind" > larger
        echo "# $label, $kind under $options: $(grep -c failed same) of $pairs identical pairs fail, and" \
            "$(grep -c failed larger) of $larger_runs regressions. At an even speed: $(grep -cx 'failed ' same) of" \
            "$(grep -vc uneven same), and $(grep -cx 'failed ' larger) of $(grep -vc uneven larger)"
        between "$kind under $options: identical runs pass" "$(grep -cx 'failed ' same)" 0 $mistakes
        between "$kind under $options: $growth% more is caught" "$(grep -cx 'passed ' larger)" 0 $mistakes
        at_least "$kind under $options: some regressions were judged" "$(grep -vc uneven larger)" 1
    done
}

measure_all() {
    local exact=(exception)
    [ "$runtime" = mono ] || exact+=(pinned-bytes)
    choose Steady
    measure alloc-sample=100k,exception,gc "allocate throw pin" alloc-bytes alloc-count "${exact[@]}"
    [ -z "${QUICK:-}" ] || return 0
    measure alloc lopsided alloc-bytes alloc-count
    measure sample compute cpu
    measure jit compile jit
    measure sample-real,calls,callspec=M:Steady:Nap sleep wall calls spans
    measure monitor contend lock
}
on_mono_and_newest_dotnet measure_all

done_testing
