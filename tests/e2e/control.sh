#!/usr/bin/env bash
# `logprof control`, on a program that is told what to do in between.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
need_tool socat

# launch OPTIONS [COMMAND...]: runs COMMAND without waiting for the program to start.
launch() {
    coproc service { exec mono "--profile=logprof:output=service.log,$1" "$programs/Service.exe" 2> service.err; }
    exec {requests}>&"${service[1]}" {answers}<&"${service[0]}"
    "${@:2}"
    read -r -t 100 pid <&"$answers"
    socket=/tmp/logprof-$pid.socket
}

tell() {
    echo "$*" >&"$requests"
    read -r -t 100 <&"$answers"
}

finish() {
    eval "exec $requests>&- ${service[1]}>&-"
    wait "$pid"
    is "the program ends unharmed" "$? [$(cat service.err)]" "0 []"
}

ask_at_once() {
    [ -z "$EMULATOR" ] || return 0 # there Mono can take longer to start than the command waits
    run logprof control "$!" status
    like "a process that was only just launched is waited for" "$status $out" "^0 pid: "
}

launch ""
run logprof control --timeout=1 "$pid" status
like "no option, no socket" "$status $err $(find "/proc/$pid/fd" -lname 'socket:*' ! -name '[012]' | wc -l)" "^1 .*is not listening.*option control 0$"
finish

launch control,paused,alloc,calls,callspec=program ask_at_once
is "the socket is its user's alone" "$(stat -c '%a %u' "$socket")" "600 $(id -u)"
run logprof control "$pid" status
like "status" "$status $out" "^0 pid: $pid.log: service.log.recording: nothing.stopped: sample,alloc,calls,gc"
tell keep 1
tell spin 300

run logprof control "$pid" start ALLOC, calls
is "start" "$status $out" "0 recording: alloc,calls"
tell keep 20
logprof control "$pid" stop > /dev/null
tell keep 300
logprof control "$pid" flush > /dev/null
load service.log
is "after flush the log has just what was started" \
    "$(row allocations Session .count) $(row calls 'Service:Keep (int)' .calls) $(query .samples)" "20 1 []"
like "and says what was stopped" "$(query .notes)" "recording was stopped for .*: alloc, calls"

run logprof control "$pid" start gchandle
like "an event that was not chosen" "$status $err" "^2 .*'gchandle' is not among the events chosen at launch: sample,alloc"
run logprof control "$pid" dance
like "an unknown action" "$status $err" "^2 .*unknown action 'dance'"

mkfifo silence
exec {silence}<> silence
stuck=()
for _ in {1..20}; do
    socat -u - "UNIX-CONNECT:$socket" < silence 2> /dev/null {requests}>&- &
    stuck+=($!)
done
head -c 1000000 /dev/zero | socat -u - "UNIX-CONNECT:$socket" 2> /dev/null
echo status | socat -u -t 0 - "UNIX-CONNECT:$socket"
tell keep 4000
run logprof control "$pid" heapshot
is "stuck and rude clients hold up nothing" "$status $out" "0 the heap shot is in service.log"
kill "${stuck[@]}" 2> /dev/null
exec {silence}>&-
is "the shot is there when the answer comes" \
    "$(logprof heap --json --why=Session service.log | jq -c '[.shot.complete, .paths[0].count, .paths[0].root.name]')" \
    '[true,4321,"Service.sessions"]'

logprof control "$pid" start sample > /dev/null
tell spin 400
finish
is "and leaves no socket" "$(find /tmp -maxdepth 1 -path "$socket")" ""
load service.log
between "samples do not stand for the time when they were stopped" "$(weight cpu .)" 1 "$(query '.logs[0].duration_ns - 3e8')"
is "they see the later spin, and calls do not" "$(($(weight cpu Service:Spin) > 0)) [$(row calls 'Service:Spin (int)' .calls)]" "1 []"
between "an open call gets no time while calls are stopped" "$(row calls 'Service:Main ()' .total_ns)" 0 \
    "$(logprof dump service.log | awk '$3 == "stopped" { at[++n] = $1 } END { print 1e9 * (at[3] - at[2]) + 1000 }')"

run mono --profile=logprof:paused "$programs/Service.exe" < /dev/null
like "paused needs control" "$status $err" "^2 .*add the option control"

done_testing
