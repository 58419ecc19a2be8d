#!/usr/bin/env bash
# rotate= and keep=, and reports on many logs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

work() {
    for _ in {1..6}; do printf 'churn 100000\nkeep 10\nspin 250\n'; done
    await test -e run.log.piece-000003
}
counts='[(.allocations[] | select(.class == "Small").count) // 0, (.calls[] | select(.method == "Service:Keep (int)").calls) // 0]'

run logprof record -o run.log -e alloc,callspec=program,rotate=300ms -- mono "$programs/Service.exe" < <(work)
like "record names the pieces" "$status $err" '^0 .*earlier pieces.*logprof report run.log.piece-\* run.log$'
pieces=(run.log.piece-* run.log)
between "there are several" ${#pieces[@]} 4 1000
is "all are their owner's alone" "$(stat -c %a run.log* | sort -u)" 600
for piece in "${pieces[@]}"; do logprof report --json "$piece"; done > alone.json
between "the shortest that was cut lasts about the interval" "$(jq -s '.[:-1] | map(.logs[0].duration_ns) | min' alone.json)" 2.9e8 7.5e8
# The finalizer thread may start after the first pieces, but is there before Main.
is "each reads alone, with its names" \
    "$(jq -sc 'map([.complete, (.logs[0].command | test("Service")), (.threads | length) > (.calls | length | [., 1] | min),
                    (tostring | test("unknown]"))]) | unique' alone.json)" \
    "[[true,true,true,false]]"
is "nothing is in two, or in none" "$(jq -sc "map($counts) | transpose | map(add)" alone.json)" "[600000,6]"

load "${pieces[0]}" "${pieces[@]:1}"
is "together, in any order, they are one run" \
    "$(query "[.complete, (.logs | length), $counts, (.threads | map(.id) | length == (unique | length))]")" "[true,1,[600000,6],true]"
is "with one unbroken call of Main" "$(row calls 'Service:Main ()' '.calls, .total_ns > 1.5e9')" "1 true"

logprof report --json "$SOURCE_DIR"/tests/golden/v1-stub-*.logprof run.log* > "$scratch/report.json"
is "logs of other processes and CPUs merge with them" "$(query "[.arch, (.logs | length), $counts]")" '["mixed",4,[600000,6]]'

cp run.log copy.log
load copy.log "${pieces[@]}" "${pieces[0]}"
is "what is given twice counts once" "$(query "[.complete, $counts]")" "[true,[600000,6]]"
load "${pieces[0]}" "${pieces[@]:2}"
like "a missing piece is told" "$? $(query .problems)" "^3 .*piece 2 is missing"
truncate -s -200 "${pieces[0]}"
: > "${pieces[1]}"
load "${pieces[@]}"
like "so are a cut one and an empty one" "$? $(query '[(.problems | any(test("tail"))), .problems]')" '^3 \[false,.*the file is not whole.*000002 is empty'

# Reads the program's answers, so that it asks for no more work than it takes to begin a fourth piece of its own.
fill_three_pieces() {
    read -r
    for _ in {1..100}; do
        [[ $(printf '%s\n' run.log.piece-* | tail -n 1) < $(printf run.log.piece-%06d $((${#pieces[@]} + 3))) ]] || break
        printf 'churn 100000\nspin 250\n'
        read -r && read -r
    done
}

echo notes > run.log.piece-000001
mkfifo answers
# shellcheck disable=SC2094 # it is a FIFO
fill_three_pieces < answers | timeout 300 mono --profile=logprof:alloc,output=run.log,rotate=4k,keep=3 "$programs/Service.exe" > answers
is "keep= bounds the files, and an old run's pieces go" "$? $(find . -name 'run.log*' ! -name '*000001' | wc -l) $(cat run.log.piece-000001)" "0 3 notes"
rm run.log.piece-000001
load run.log run.log.piece-*
like "the report says what it lacks" "$(query '[.complete, .notes]')" '^\[true,.*starts at piece [0-9]+ of a rotated log'

for refused in "keep=2:needs pieces" "rotate=5B:give a size from 4k" "rotate=86400:B, k, M or G for a size; ms, s, min, h or d" \
    "rotate=10m:tells a size from a time" "output=a alloc:ends in 'alloc', which looks like another option" "rotate=1M,output=#1:cannot cut"; do
    run mono "--profile=logprof:${refused%:*}" "$programs/Service.exe" < /dev/null
    like "${refused%:*} is refused" "$status $err" "^2 .*${refused#*:}"
done

[ -z "$EMULATOR" ] || { done_testing; exit; }
provide emitter "$BUILD_DIR/tests/helpers/emitter"
spans='[.spans[].count] | add'

# start_emitter OPTIONS STEP...: returns once it has come to the step `wait`. A line to the FIFO go lets it go on.
start_emitter() {
    rm -f said
    emitter "nodefaults,$1" "${@:2}" <> go > said 2> complaints &
    await grep -q waiting said
}

# await_rotations COUNT: so many more of live.log.
await_rotations() {
    await test -e "$(printf live.log.piece-%06d $(($(find . -name 'live.log.piece-*' | wc -l) + $1)))"
}

# The report is held up by a FIFO between its look at the pieces and its reading of them. Meanwhile all that it saw are
# removed. keep= would do that too, but would not wait for the report to look.
mkfifo go hold
start_emitter output=live.log,rotate=100ms 1000 wait
await_rotations 2
load hold live.log.piece-000001 live.log &
exec 7> hold
await_rotations 1
seen=(live.log.piece-*)
await_rotations 1
rm "${seen[@]}"
cat copy.log >&7
exec 7>&-
wait $!
is "a log that rotates while it is read loses no piece" \
    "$(query "[($spans), (.logs | length), (.problems | any(test(\"missing\")))]")" "[1000,2,false]"
echo > go
wait

start_emitter output=blocked.log,rotate=4k wait 3000 wait 1000
mkdir blocked.log.piece-000001
echo > go
await test -s complaints
echo > go
wait
load blocked.log
like "a piece that cannot be renamed goes on" "$(query "[.complete, ($spans)]") $(find . -name '.blocked*') $(cat complaints)" '^\[true,4000\]  logprof: .*not rotated'

# It takes nearly all of these spans to fill the piece, so none is left for the next.
start_emitter output=gone.log,rotate=4k wait 3000 wait
rm gone.log
echo > go
await test -e gone.log
echo > go
wait
load gone.log
like "a deleted piece is told as such" "$(cat complaints) $(query .problems)" "it was deleted.*only this piece.*6002 events were lost with the piece before, which was deleted"

run emitter nodefaults,output=crowd.log,rotate=4k threads pause pause pause pause pause
between "idle threads do not keep it rotating" "$(find . -name 'crowd.log*' | wc -l)" 1 4

mkdir elsewhere
ln -s elsewhere/real.log link.log
run logprof record -o link.log -e nodefaults,rotate=100ms -- mono "$programs/Service.exe" < <(await test -e elsewhere/real.log.piece-000001)
like "record finds the pieces behind a link" "$err" 'report [^ ]*elsewhere/real.log.piece-\* link.log$'
run logprof record -o elsewhere/real.log -e nodefaults -- mono "$programs/Service.exe" < /dev/null
like "and leaves out those of an earlier run" "$err" 'report elsewhere/real.log$'

done_testing
