#!/usr/bin/env bash
# On each version of .NET: calls through exceptions, waits that end without the lock, unloaded code, and the notes on what it cannot tell.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_dotnet_profiling

# record_chosen OPTIONS [ARGUMENT...]: runs the program that was chosen, and loads its log.
record_chosen() {
    label=".NET $dotnet_major, $1${variant:+, $variant}"
    rm -f run.log*
    run profiled "output=run.log,$1" "${program[@]}" "${@:2}"
    exits "the program" 0
    load run.log
}

# count_notes TEXT
count_notes() {
    query --arg text "$1" '[.notes[] | select(contains($text))] | length'
}

# The stack of each call of Mark, in their order, and as Unwinds prints them.
stacks_of_marks() {
    logprof dump run.log | checked awk '
        $3 == "calls_reset" { depth = 0 }
        $3 == "leave" { depth-- }
        $3 == "enter" || $3 == "call_open" {
            name = $4
            gsub(/.*:|<.*/, "", name)
            stacks[depth + 1] = depth == 0 ? "" : stacks[depth] ";" name
            depth++
            if ($3 == "enter" && name == "Mark") print stacks[depth]
        }'
}

check_unwinding() {
    choose Unwinds
    record_chosen nodefaults,callspec=T:Unwinds 300
    printf '%s\n' "$out" > expected
    stacks_of_marks > recorded
    at_least "thousands of calls are checked" "$(wc -l < expected)" 2000
    same_file "each has the stack that the program knows" recorded expected
}

check_limits() {
    choose RuntimeLimits
    record_chosen nosample
    is "the lock has its class if the runtime tells it" "$(query '.locks[] | select(.class | test("Till|unknown")) | .class')" \
        "$( ((dotnet_major < 8)) && echo '[unknown]' || echo Till)"
    is "a note says so if it does not" "$(count_notes "lock's class is [unknown]")" $((dotnet_major < 8))
    is "small pinned arrays are counted from .NET 6" "$(row pinned_allocations 'Coin[]' .count)" $((dotnet_major < 6 ? 1 : 3))
    is "a note says so if they are not" "$(count_notes "pinned object heap")" $((dotnet_major < 6))
    is "without calls, no note is about them" "$(count_notes calls)" 0

    record_chosen nosample,alloc
    is "with alloc, every pinned array is counted" "$(row pinned_allocations 'Coin[]' .count)" 3
    is "and no note denies that" "$(count_notes "pinned object heap")" 0
    is "without calls, no note doubts the allocations" "$(count_notes "optimized away")" 0

    coreclr_has_hooks || return 0
    record_chosen nosample,alloc,callspec=program
    has_calls 'RuntimeLimits:Leaf ()' 100
    is "a note says that the dynamic method is not counted" "$(count_notes "dynamic methods")" 1
    is "a note says that counting calls can cause allocations" "$(count_notes "optimized away")" 1

    record_chosen nosample,callspec=M:RuntimeLimits:Leaf
    is "a dynamic method that is not selected needs no note" "$(count_notes "dynamic methods")" 0
    is "nor do allocations that are not recorded" "$(count_notes "optimized away")" 0
}

# The runtime is x86-64's or aarch64's, but a generic build has no hooks for it.
coreclr_has_hooks() {
    [ "$ARCH" != generic ]
}

check_broken_waits() {
    local variant enabled method took config
    choose BrokenWaits
    config=${program[1]%.dll}.runtimeconfig.json
    for enabled in true false; do
        jq ".runtimeOptions.configProperties[\"System.Diagnostics.Tracing.EventSource.IsSupported\"] = $enabled" "$config" > config.json
        mv config.json "$config"
        variant="event sources $enabled" record_chosen nosample
        is "the program has four waits" "$(wc -l <<< "$out")" 4
        while read -r method took; do
            between "the wait in $method is as long as the program's, at most" "$(weight lock ";BrokenWaits:$method \(\);")" 1 "$((took * 101 / 100))"
        done <<< "$out"
        is "no note doubts them" "$(count_notes System.Threading.Lock)" 0
    done
}

check_reused_code() {
    choose ReusedCode
    COMPlus_EnableWriteXorExecute=0 record_chosen sample
    if [ "$out" = kept ]; then
        skip "unloaded code loses its name" "the runtime kept its memory"
        return
    fi
    at_least "the new code is sampled" "$(query '[.samples[].self_ns] | add')" 100e6
    is "it does not get the name of the unloaded method" "$(weight cpu Departed)" 0
}

check_version() {
    [ "$runtime" = dotnet ] || return 0
    if coreclr_has_hooks; then
        check_unwinding
        ((dotnet_major != 9)) || variant="legacy exceptions" DOTNET_LegacyExceptionHandling=1 check_unwinding
    fi
    check_limits
    ((dotnet_major < 9)) || check_broken_waits
    [ "$ARCH" != x86_64 ] || check_reused_code
}
on_each_runtime check_version

done_testing
