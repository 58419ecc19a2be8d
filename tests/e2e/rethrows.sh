#!/usr/bin/env bash
# An exception is one throw, at its origin, and its later raises are rethrows: on each runtime, and in each output.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly
provide_decoder our-mprof-report "$BUILD_DIR/module/compat/mprof-report"

# count LIST [CLASS]
count() {
    query --arg class "${2:-}" "[.$1[] | select(\$class == \"\" or .class == \$class).count] | add // 0"
}

check_classes() {
    local class throws rethrows origin
    folded exception > throws.folded
    at_least "the program states its cases" "$(wc -l < truth)" 20
    while read -r class throws rethrows origin; do
        if [[ $runtime = dotnet && $class =~ ^(ByName|Cached) ]] && ((dotnet_major < 7)); then
            is "$class: each raise by name is a throw" "$(count exceptions "$class")" $((throws + rethrows))
            continue
        fi
        is "$class: the throws are at their origin" "$(count exceptions "$class") $(
            origin="$origin" class=";$class " awk 'index($0, ENVIRON["class"]) && $0 ~ ENVIRON["origin"] { sum += $NF } END { print sum }' throws.folded
        )" "$throws $throws"
        if [[ $rethrows = *+ ]]; then
            at_least "$class: the rethrows are apart" "$(count rethrows "$class")" "${rethrows%+}"
        else
            is "$class: the rethrows are apart" "$(count rethrows "$class")" "$rethrows"
        fi
    done < truth
}

check_outputs() {
    local throws rethrows
    throws=$(count exceptions) rethrows=$(count rethrows)
    run logprof report run.log
    exits_showing "the summary has both counts" 0 "Threw +$throws exceptions, with $rethrows rethrows"
    is "ordinary rethrows get no table by default" "$(grep -c ^Rethrows <<< "$out")" 0
    like "those of one kept exception do" "$(logprof report --name=Cached run.log)" $'\nRethrows[^\n]*\n[^\n]*\n +99 '
    is "a rethrow has the stack of the method that passes it on" "$(weight rethrow ':PassOn [^;]*;ByNameInHelper$')" 10
    logprof export -o run.mlpd run.log
    is "MLPD has both as throws" "$(logprof report --json run.mlpd | jq -c '[([.exceptions[].count] | add), .rethrows]')" "[$((throws + rethrows)),[]]"
    like "so has mprof-report" "$(our-mprof-report --reports=exception run.log)" "Throws: $((throws + rethrows))$"
}

check_runtime() {
    choose Rethrows
    run profiled output=run.log,nodefaults,exception "${program[@]}"
    exits "the program" 0
    says_nothing "the program"
    echo "$out" > truth
    load run.log
    log_is_whole "the recording"
    check_classes
    [[ $runtime = dotnet && $dotnet_host != "$(realpath "$DOTNET")" ]] || check_outputs
}
on_each_runtime check_runtime

done_testing
