#!/usr/bin/env bash
# Processes that are killed or crash. scripts/soak sets KILLS for the long version.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

for ending in kill:137 segv:134; do
    variant=${ending%:*} may_crash profile SuddenEnd alloc "${ending%:*}"
    exits "the program" "${ending#*:}"
    is "the program's output is unchanged" "$(head -n 1 <<< "$out")" "orders 5000"
    is "every Order is in the log" "$(weight alloc-count ':TakeOrders \(\);Order$')" 5000
    is "the log is not complete" "$(query .complete)" false
    is "no event is lost" "$(query .lost_events)" 0
    like "the only problem is that it was cut short" "$(query .problems)" \
        '^\["[^"]*cut short.*killed or crashed. Its last events were recovered[^"]*"\]$'
done
label=
is "the tail file is its owner's alone" "$(stat -L -c %a "$log.tail")" 600
run logprof report --json "$log" "$log.tail"
exits "a tail file named with its log" 3
is "a tail file named with its log is not read twice" "$(jq '.allocations[] | select(.class == "Order").count' <<< "$out")" 5000
run logprof report "$log.tail"
exits_saying "a tail file named alone" 1 "is the tail file of a log"
cp "$log" moved.log
like "a log without its tail says so" "$(logprof check moved.log)" "tail file .*moved.log.tail is missing"
profile SuddenEnd alloc
is "a clean run in its place leaves one file" "$(echo SuddenEnd.logprof*)" SuddenEnd.logprof

stuck='.open | map(select(.lock) | [.thread, .lock.class, first(.lock.frames[] | select(test("Deadlock"))), .calls.frames[0]] | join(" ")) | sort[]'
expected="auditor Ledger Deadlock:Audit () Deadlock:Audit ()"$'\n'"teller Vault Deadlock:Deposit () Deadlock:Deposit ()"
profile Deadlock callspec=program
exits "the program" 137
is "the list of deadlocked threads is right" "$(query "$stuck")" "$expected"
between "waits count up to the kill" "$(row locks Vault .wait_ns)" 1e9 "$(query '.logs[0].duration_ns')"
between "calls count up to the kill" "$(row calls 'Deadlock:Main ()' .total_ns)" 1.3e9 "$(query '.logs[0].duration_ns')"
like "the text names both waits" "$(logprof report "$log")" "Still open.*had waited .* on (Vault|Ledger).*Deadlock:.*had waited .* on (Vault|Ledger)"

variant=rotated profile Deadlock callspec=program,rotate=200ms,keep=2
load "$(echo Deadlock.logprof.piece-*)"
is "a later piece alone still shows the deadlock" "$(query "$stuck")" "$expected"
between "the wait lasts through that piece" "$(query '(.locks[] | select(.class == "Vault").wait_ns) / .logs[0].duration_ns')" 0.5 1

has_started_counting() {
    [ "$(od -An -tu8 -j 32 counts)" -ne 0 ] || has_ended "$1"
}

# The program counts each thread's steps in a file of its own. The log may be one ahead, as the kill can come before a step is counted.
# miscounts JQ_FILTER: the threads in threads.json for which the filter gives another count.
miscounts() {
    jq -c "{thread, counted, logged: (.report | ($1) // 0)} | select(.logged - .counted | . != 0 and . != 1)" threads.json
}

# kill_at_random NUMBER: kills a busy program at a seeded moment, and checks its log.
kill_at_random() {
    local signals=(KILL TERM INT KILL) options=alloc,callspec=M:Busy:Step pid counted thread
    local signal=${signals[$1 % 4]} label="kill $1"
    [ $(($1 % 3)) -ne 0 ] || options+=,rotate=16k
    rm -f busy.log*
    head -c 40 /dev/zero > counts
    env --default-signal=INT mono "--profile=logprof:output=busy.log,$options" "$programs/Busy.exe" counts > messages 2>&1 &
    pid=$!
    await has_started_counting $pid
    sleep "0.$(printf %03d $((RANDOM % 700)))"
    kill "-$signal" $pid
    reap $pid
    read -ra counted <<< "$(od -An -tu8 -w32 -N 32 --endian="$([ "$ARCH" = s390x ] && echo big || echo little)" counts)"
    for thread in 0 1 2 3; do
        logprof report --json --thread=busy-$thread busy.log* 2> complaints |
            jq "{thread: $thread, counted: ${counted[thread]}, report: .}"
        # The kill may come before a thread's first step.
        if [ "${counted[thread]}" -eq 0 ]; then grep -v 'nothing passes the filter' complaints; else cat complaints; fi >> messages
    done > threads.json
    is "no object is missing or doubled" "$(miscounts '.allocations[] | select(.class == "Crumb").count')" ""
    is "no call is missing or doubled" "$(miscounts '.calls[] | select(.method == "Busy:Step ()").calls')" ""
    is "the log is complete unless the signal was SIGKILL" "$(jq -sc 'map(.report.complete) | unique' threads.json)" \
        "[$([ "$signal" = KILL ] && echo false || echo true)]"
    is "no part of the tail file and no definition is missing" "$(jq '.report.problems[] | select(test("only some|no definition"))' threads.json)" ""
    is "neither the program nor the reports have a message" "$(cat messages)" ""
}
label=
RANDOM=6
for ((number = 1; number <= ${KILLS:-$([ "$EMULATOR" ] && echo 3 || echo 12)}; number++)); do
    kill_at_random $number
done

done_testing
