#!/usr/bin/env bash
# `logprof diff`, on a program that does as much work as it is told.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

for run in before:100 again:100 slower:120; do
    run mono "--profile=logprof:alloc,sample=1000,output=${run%:*}.log" "$programs/Regression.exe" "${run#*:}"
done
run mono --profile=logprof:nodefaults,alloc-sample=1k,output=sampled.log "$programs/Regression.exe" 100

# Emulated, the runtime's start takes as long as the program's own work, and varies by more than was planted.
own_work=(${EMULATOR:+--assembly=Regression.exe})

# compared A B KIND FILTER [OPTION...]
compared() {
    logprof diff --json "${@:5}" "$1.log" "$2.log" 2> /dev/null | jq -c ".kinds[] | select(.kind == \"$3\") | $4"
}

is "allocations by class, exactly" "$(compared before slower alloc-count '.classes[0] | [.class, .before, .after, .within_noise]')" '["Token",10000,12000,false]'
is "and by method" "$(compared before slower alloc-bytes '.methods[0] | [.method, .change]')" '["Regression:Parse (int)",64000]'
is "the slower method leads" "$(compared before slower cpu '.methods[0] | [.method, .within_noise]' "${own_work[@]}")" '["Regression:Parse (int)",false]'
between "by what was planted" "$(compared before slower cpu '.methods[] | select(.method == "Regression:Parse (int)").total.change')" 2e8 2.8e8
is "the other is within noise" "$(compared before slower cpu '.methods[] | select(.method == "Regression:Render ()").within_noise')" true
between "sampled allocations have noise too" "$(compared before sampled alloc-bytes '.classes[] | select(.class == "Token").noise')" 3e4 8e4
run logprof diff "${own_work[@]}" before.log slower.log
like "the text" "$status $out" '^0 Before .*alloc-bytes: \+.*\+64.0 kB +\+20.0% +320 kB +384 kB  Token.*cpu: \+.*Regression:Parse.*~ marks'

for kind in cpu alloc-bytes; do
    run logprof diff "${own_work[@]}" --kind=$kind --fail-over=10 before.log slower.log
    like "$kind: a 20% regression fails" "$status $err" "^1 logprof: regression over 10% in $kind of "
    run logprof diff "${own_work[@]}" --kind=$kind --fail-over=' 10 %' before.log again.log
    is "$kind: two runs of the same pass" "$status [$err]" "0 []"
    run logprof diff "${own_work[@]}" --kind=$kind --fail-over=10 slower.log before.log
    is "$kind: so does an improvement" "$status [$err]" "0 []"
done
run logprof diff --kind=alloc-count --fail-over=18 --json before.log slower.log
like "a part can fail where the whole does not" "$status $(jq .regression <<< "$out") $err" '^1 true .* of Token: \+20.0%'
run logprof diff --kind=alloc-count --fail-over=21 before.log slower.log
is "under the limit it passes" "$status" 0

run logprof diff --kind=cpu --fail-over=10 before.log sampled.log
like "a kind that one log lacks is no pass" "$status $err" "^1 .*sampled.log has no data of the kind cpu"
for mistake in "before.log" "--fail-over=10 before.log again.log" "--kind=cpu --fail-over=x before.log again.log" "-f x before.log again.log"; do
    # shellcheck disable=SC2086 # the mistake has arguments
    run logprof diff $mistake
    like "usage: $mistake" "$status [$out] $(wc -l <<< "$err")" "^2 \[\] 1$"
done

done_testing
