#!/usr/bin/env bash
# Processes that are killed or crash. scripts/soak sets KILLS for the long version.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

for ending in kill:137 segv:134; do
    variant=${ending%:*} profile SuddenEnd alloc "${ending%:*}"
    is "status, output and objects" "$status $(head -n 1 <<< "$out") $(weight alloc-count ':TakeOrders \(\);Order$')" \
        "${ending#*:} orders 5000 5000"
    like "the report says that it was cut short" "$(query '[.complete, .lost_events, .problems]')" \
        '^\[false,0,\["[^"]*cut short.*killed or crashed. Its last events were recovered[^"]*"\]\]$'
done
label=
is "the tail file is its owner's alone" "$(stat -L -c %a "$log.tail")" 600
run logprof report --json "$log" "$log.tail"
is "named with its log, it is not read twice" "$status $(jq '.allocations[] | select(.class == "Order").count' <<< "$out")" "3 5000"
run logprof report "$log.tail"
like "named alone, it points to the log" "$status $err" "^1 .*is the tail file of a log"
cp "$log" moved.log
like "a log without its tail says so" "$(logprof check moved.log)" "tail file .*moved.log.tail is missing"
profile SuddenEnd alloc
is "a clean run in its place leaves one file" "$(echo SuddenEnd.logprof*)" SuddenEnd.logprof

stuck='.open | map(select(.lock) | [.thread, .lock.class, first(.lock.frames[] | select(test("Deadlock"))), .calls.frames[0]] | join(" ")) | sort[]'
expected="auditor Ledger Deadlock:Audit () Deadlock:Audit ()"$'\n'"teller Vault Deadlock:Deposit () Deadlock:Deposit ()"
profile Deadlock callspec=program
is "a deadlock can be read" "$status $(query "$stuck")" "137 $expected"
between "waits count up to the kill" "$(row locks Vault .wait_ns)" 1e9 "$(query '.logs[0].duration_ns')"
between "so do calls" "$(row calls 'Deadlock:Main ()' .total_ns)" 1.3e9 "$(query '.logs[0].duration_ns')"
like "the text names both" "$(logprof report "$log")" "Still open.*had waited .* on (Vault|Ledger).*Deadlock:.*had waited .* on (Vault|Ledger)"

variant=rotated profile Deadlock callspec=program,rotate=200ms,keep=2
load "$(echo Deadlock.logprof.piece-*)"
is "a later piece alone still shows it" "$(query "$stuck")" "$expected"
between "and the wait lasts through that piece" "$(query '(.locks[] | select(.class == "Vault").wait_ns) / .logs[0].duration_ns')" 0.5 1

# kill_at_random NUMBER: prints what is wrong with the log.
kill_at_random() {
    local signals=(KILL TERM INT KILL) options=alloc,callspec=M:Busy:Step pid counted thread
    [ $(($1 % 3)) -ne 0 ] || options+=,rotate=16k
    rm -f busy.log*
    head -c 40 /dev/zero > counts
    env --default-signal=INT mono "--profile=logprof:output=busy.log,$options" "$programs/Busy.exe" counts &
    pid=$!
    while [ "$(od -An -tu8 -j 32 counts)" -eq 0 ] && kill -0 $pid; do sleep 0.01; done
    sleep "0.$(printf %03d $((RANDOM % 700)))"
    kill "-${signals[$1 % 4]}" $pid
    reap $pid
    read -ra counted <<< "$(od -An -tu8 -w32 -N 32 --endian="$([ "$ARCH" = s390x ] && echo big || echo little)" counts)"
    for thread in 0 1 2 3; do
        logprof report --json --thread=busy-$thread busy.log* 2> complaints | jq -r --argjson counted "${counted[thread]}" \
            --arg signal "${signals[$1 % 4]}" '
            [(.allocations[] | select(.class == "Crumb").count) // 0, (.calls[] | select(.method == "Busy:Step ()").calls) // 0] as $seen
            | select((($seen | map(. - $counted)) - [0, 1]) != [] or .complete == ($signal == "KILL") or (.problems | any(test("only some|no definition"))))
            | "counted \($counted), but the log has \($seen): \(.problems)"'
        # The kill may come before a thread's first step.
        if [ "${counted[thread]}" -eq 0 ]; then grep -v 'nothing passes the filter' complaints; else cat complaints; fi
    done
}
label=
RANDOM=6
for ((number = 1; number <= ${KILLS:-$([ "$EMULATOR" ] && echo 3 || echo 12)}; number++)); do
    is "kill $number: nothing is missing or doubled" "$(kill_at_random $number 2>&1)" ""
done

done_testing
