#!/usr/bin/env bash
# rotate= and keep=, and reports on many logs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

work() {
    for _ in {1..6}; do printf 'churn 100000\nkeep 10\nspin 250\n'; done
}
counts='[(.allocations[] | select(.class == "Small").count) // 0, (.calls[] | select(.method == "Service:Keep (int)").calls) // 0]'

run logprof record -o run.log -e alloc,callspec=program,rotate=300ms -- mono "$programs/Service.exe" < <(work)
like "record names the pieces" "$status $err" '^0 .*earlier pieces.*logprof report run.log.piece-\* run.log$'
pieces=(run.log.piece-* run.log)
between "there are several" ${#pieces[@]} 3 1000
is "all are their owner's alone" "$(stat -c %a run.log* | sort -u)" 600
for piece in "${pieces[@]}"; do logprof report --json "$piece"; done > alone.json
is "each reads alone, with its names" \
    "$(jq -sc 'map([.complete, (.logs[0].command | test("Service")), (.threads | length > 1), (tostring | test("unknown]"))]) | unique' alone.json)" \
    "[[true,true,true,false]]"
is "nothing is in two, or in none" "$(jq -sc "map($counts) | transpose | map(add)" alone.json)" "[600000,6]"

load "${pieces[0]}" "${pieces[@]:1}"
is "together, in any order, they are one run" \
    "$(query "[.complete, (.logs | length), $counts, (.threads | map(.id) | length == (unique | length))]")" "[true,1,[600000,6],true]"
is "with one unbroken call of Main" "$(row calls 'Service:Main ()' '.calls, .total_ns > 1.5e9')" "1 true"

logprof report --json "$SOURCE_DIR"/tests/golden/v1-stub-*.logprof run.log* > "$scratch/report.json"
is "logs of other processes and CPUs merge with them" "$(query "[.arch, (.logs | length), $counts]")" '["mixed",4,[600000,6]]'

echo notes > run.log.piece-000900
run mono --profile=logprof:alloc,output=run.log,rotate=4k,keep=3 "$programs/Service.exe" < <(work)
is "keep= bounds the files, and an old run's pieces go" "$status $(find . -name 'run.log*' ! -name '*900' | wc -l) $(cat run.log.piece-000900)" "0 3 notes"
rm run.log.piece-000900
load run.log run.log.piece-*
like "the report says what it lacks" "$(query '[.complete, .notes]')" '^\[true,.*starts at piece [0-9]+ of a rotated log'

for refused in "keep=2:needs pieces" "rotate=5:give a size from 4k" "rotate=1M,output=#1:cannot cut"; do
    run mono "--profile=logprof:${refused%:*}" "$programs/Service.exe" < /dev/null
    like "${refused%:*} is refused" "$status $err" "^2 .*${refused#*:}"
done

done_testing
