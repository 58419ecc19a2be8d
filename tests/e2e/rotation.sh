#!/usr/bin/env bash
# rotate= and keep=, and reports on many logs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

# Prints the service's requests, and ends them once there are three pieces.
work() {
    for _ in {1..6}; do printf 'churn 100000\nkeep 10\nspin 250\n'; done
    await test -e run.log.piece-000003
}
smalls='[.allocations[] | select(.class == "Small").count] | add'
keeps='[.calls[] | select(.method == "Service:Keep (int)").calls] | add'

# has_all_work DESCRIPTION: the loaded logs have each object and call once.
has_all_work() {
    is "$1: each object counts once" "$(query "$smalls")" 600000
    is "$1: each call counts once" "$(query "$keeps")" 6
}

run logprof record -o run.log -e alloc,callspec=program,rotate=300ms -- mono "$programs/Service.exe" < <(work)
exits_saying "record, which names the pieces" 0 'earlier pieces.*logprof report run.log.piece-\* run.log$'
pieces=(run.log.piece-* run.log)
between "there are several pieces" ${#pieces[@]} 4 1000
is "all pieces are their owner's alone" "$(stat -c %a run.log* | sort -u)" 600
for piece in "${pieces[@]}"; do logprof report --json - < "$piece"; done > alone.json
between "the shortest that was cut lasts about the interval" "$(jq -s '.[:-1] | map(.logs[0].duration_ns) | min' alone.json)" 2.9e8 7.5e8
# in_each_piece JQ_FILTER: the distinct results for the pieces, each read alone.
in_each_piece() {
    jq -sc "map($1) | unique" alone.json
}
is "each piece is complete by itself" "$(in_each_piece .complete)" "[true]"
is "each piece names the command" "$(in_each_piece '.logs[0].command | test("Service")')" "[true]"
# The finalizer thread may start after the first pieces, but is there before Main.
is "each piece lists the threads" "$(in_each_piece '(.threads | length) > (.calls | length | [., 1] | min)')" "[true]"
is "each piece has all its names" "$(in_each_piece 'tostring | test("unknown]")')" "[false]"
is "each object is in exactly one piece" "$(jq -s "map($smalls) | add" alone.json)" 600000
is "each call is in exactly one piece" "$(jq -s "map($keeps) | add" alone.json)" 6

load "${pieces[0]}"
is "a piece's name stands for that piece" "$(query '.logs[0].duration_ns')" "$(jq -s '.[0].logs[0].duration_ns' alone.json)"
load run.log
has_all_work "the log's name"
load "${pieces[0]}" "${pieces[@]:1}"
is "the pieces together, in any order, are complete" "$(query .complete)" true
is "the pieces together are one run" "$(query '.logs | length')" 1
has_all_work "the pieces together"
is "each thread is listed once" "$(query '.threads | map(.id) | length == (unique | length)')" true
has_calls 'Service:Main ()' 1
is "the call of Main lasts across the pieces" "$(row calls 'Service:Main ()' '.total_ns > 1.5e9')" true

logprof report --json "$SOURCE_DIR"/tests/golden/v1-stub-*.logprof run.log* > "$scratch/report.json"
is "with logs of other CPUs, the CPU is given as mixed" "$(query .arch)" mixed
is "each of those logs is a run of its own" "$(query '.logs | length')" 4
has_all_work "with logs of other processes"

cp run.log copy.log
load copy.log "${pieces[@]}" "${pieces[0]}"
is "with pieces that are given twice, the log is complete" "$(query .complete)" true
has_all_work "with pieces that are given twice"
load "${pieces[0]}" "${pieces[@]:2}"
log_has_problem "a missing piece" "piece 2 is missing"
truncate -s -200 "${pieces[0]}"
: > "${pieces[1]}"
load "${pieces[@]}"
log_has_problem "a cut piece" "the file is not whole"
like "an empty piece is named as a problem" "$(query .problems)" "000002 is empty"
is "no tail file is blamed for either" "$(query '.problems | any(test("tail"))')" false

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
is "with keep=, the program exits with 0" $? 0
is "keep= bounds the files, an old run's pieces included" "$(find . -name 'run.log*' ! -name '*000001' | wc -l)" 3
is "a file that only has a piece's name is left alone" "$(cat run.log.piece-000001)" notes
rm run.log.piece-000001
load run.log run.log.piece-*
is "the pieces that are kept are complete" "$(query .complete)" true
like "the report says which pieces it lacks" "$(query .notes)" 'starts at piece [0-9]+ of a rotated log'

for refused in "keep=2:needs pieces" "rotate=5B:give a size from 4k" "rotate=86400:B, k, M or G for a size; ms, s, min, h or d" \
    "rotate=10m:tells a size from a time" "output=a alloc:ends in 'alloc', which looks like another option" "rotate=1M,output=#1:cannot cut"; do
    run mono "--profile=logprof:${refused%:*}" "$programs/Service.exe" < /dev/null
    exits_saying "the option ${refused%:*}" 2 "${refused#*:}"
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

# await_rotations COUNT: waits until live.log has that many more pieces.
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
is "a log that rotates while it is read has every span" "$(query "$spans")" 1000
is "its pieces are read as one run, beside the other log" "$(query '.logs | length')" 2
is "none of its pieces is said to be missing" "$(query '.problems | any(test("missing"))')" false
echo > go
wait

start_emitter output=blocked.log,rotate=4k wait 3000 wait 1000
mkdir blocked.log.piece-000001
echo > go
await test -s complaints
echo > go
wait
load blocked.log
is "a log that cannot be renamed is complete" "$(query .complete)" true
is "a log that cannot be renamed has every span" "$(query "$spans")" 4000
is "the failed rotation leaves no hidden file" "$(find . -name '.blocked*')" ""
like "a message says that the log is not rotated" "$(cat complaints)" '^logprof: .*not rotated'

# It takes nearly all of these spans to fill the piece, so none is left for the next.
start_emitter output=gone.log,rotate=4k wait 3000 wait
rm gone.log
echo > go
await test -e gone.log
echo > go
wait
load gone.log
like "a message tells of a deleted piece" "$(cat complaints)" "it was deleted.*only this piece"
like "the report counts the events that were lost with it" "$(query .problems)" "6002 events were lost with the piece before, which was deleted"

run emitter nodefaults,output=crowd.log,rotate=4k threads pause pause pause pause pause
between "idle threads do not keep it rotating" "$(find . -name 'crowd.log*' | wc -l)" 1 4

mkdir elsewhere
ln -s elsewhere/real.log link.log
run logprof record -o link.log -e nodefaults,rotate=100ms -- mono "$programs/Service.exe" < <(await test -e elsewhere/real.log.piece-000001)
like "record finds the pieces behind a link" "$err" 'report [^ ]*elsewhere/real.log.piece-\* link.log$'
run logprof record -o elsewhere/real.log -e nodefaults -- mono "$programs/Service.exe" < /dev/null
like "record leaves out the pieces of an earlier run" "$err" 'report elsewhere/real.log$'

done_testing
