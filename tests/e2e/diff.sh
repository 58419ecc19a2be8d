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

# compared BEFORE AFTER KIND JQ_FILTER [DIFF_OPTION...]: applies the filter to that kind in `diff --json` of the two logs.
compared() {
    logprof diff --json "${@:5}" "$1.log" "$2.log" 2> /dev/null | jq -c ".kinds[] | select(.kind == \"$3\") | $4"
}

is "the class that grew most leads" "$(compared before slower alloc-count '.classes[0].class')" '"Token"'
is "its count before is exact" "$(compared before slower alloc-count '.classes[0].before')" 10000
is "its count after is exact" "$(compared before slower alloc-count '.classes[0].after')" 12000
is "its growth is not within noise" "$(compared before slower alloc-count '.classes[0].within_noise')" false
is "the method that allocates more leads" "$(compared before slower alloc-bytes '.methods[0].method')" '"Regression:Parse (int)"'
is "its change in bytes is exact" "$(compared before slower alloc-bytes '.methods[0].change')" 64000
is "the slower method leads" "$(compared before slower cpu '.methods[0].method' "${own_work[@]}")" '"Regression:Parse (int)"'
is "its slowdown is not within noise" "$(compared before slower cpu '.methods[0].within_noise' "${own_work[@]}")" false
between "it is slower by what was planted" "$(compared before slower cpu '.methods[] | select(.method == "Regression:Parse (int)").total.change')" 5.4e8 6.6e8
is "the unchanged method is within noise" "$(compared before slower cpu '.methods[] | select(.method == "Regression:Render ()").within_noise')" true
between "sampled allocations have noise too" "$(compared before sampled alloc-bytes '.classes[] | select(.class == "Token").noise')" 3e4 8e4
run logprof diff "${own_work[@]}" before.log slower.log
exits_showing "the difference as text" 0 '^Before .*alloc-bytes: \+.*\+64.0 kB +\+20.0% +320 kB +384 kB  Token.*cpu: \+.*Regression:Parse.*~ marks'

for kind in cpu alloc-bytes; do
    run logprof diff "${own_work[@]}" --kind=$kind --fail-over=10 before.log slower.log
    exits_saying "$kind: a 20% regression" 1 "^logprof: regression over 10% in $kind of "
    run logprof diff "${own_work[@]}" --kind=$kind --fail-over=' 10 %' before.log again.log
    exits "$kind: two runs of the same work" 0
    says_nothing "$kind: two runs of the same work"
    run logprof diff "${own_work[@]}" --kind=$kind --fail-over=10 slower.log before.log
    exits "$kind: an improvement" 0
    says_nothing "$kind: an improvement"
done
run logprof diff --kind=alloc-count --fail-over=18 --json before.log slower.log
exits_saying "a class over the limit, where the whole is under it" 1 ' of Token: \+20.0%'
is "the JSON calls that a regression" "$(jq .regression <<< "$out")" true
run logprof diff --kind=alloc-count --fail-over=21 before.log slower.log
exits "a regression under the limit" 0

run logprof diff --kind=cpu --fail-over=10 before.log sampled.log
exits_saying "a kind that one log lacks" 1 "sampled.log has no data of the kind cpu"
for mistake in "before.log" "--fail-over=10 before.log again.log" "--kind=cpu --fail-over=x before.log again.log" "-f x before.log again.log"; do
    # shellcheck disable=SC2086 # the mistake has arguments
    run logprof diff $mistake
    refused "diff $mistake" 2 "^logprof: "
done

done_testing
