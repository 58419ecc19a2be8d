#!/usr/bin/env bash
# `logprof control`, on a program that is told what to do in between.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/service.sh
. "$SOURCE_DIR/tests/lib/service.sh"
need_mono
need_tool socat

# launch OPTIONS [COMMAND...]: starts the service, runs COMMAND at once, and then waits until the service has printed its id.
launch() {
    start_service mono "--profile=logprof:output=service.log,$1" "$programs/Service.exe"
    "${@:2}"
    await_service
    socket=/tmp/logprof-$pid.socket
}

ask_at_once() {
    [ -z "$EMULATOR" ] || return 0 # there Mono can take longer to start than the command waits
    run logprof control "$!" status
    exits_showing "a process that was only just launched is waited for" 0 "^pid: "
}

launch ""
run logprof control --timeout=1 "$pid" status
exits_saying "control without the option" 1 "is not listening.*option control$"
is "without the option, the process has no socket" "$(find "/proc/$pid/fd" -lname 'socket:*' ! -name '[012]')" ""
finish_service

launch control,paused,alloc,calls,callspec=program ask_at_once
is "only the socket's owner may use it" "$(stat -c %a "$socket")" 600
is "the socket belongs to the program's user" "$(stat -c %u "$socket")" "$(id -u)"
run logprof control "$pid" status
exits_showing "the action status" 0 "^pid: $pid.log: service.log.recording: nothing.stopped: sample,alloc,calls,gc"
tell keep 1
tell spin 300

run logprof control "$pid" start ALLOC, calls
exits_printing "the action start" 0 "recording: alloc,calls"
tell keep 20
logprof control "$pid" stop > /dev/null
tell keep 300
logprof control "$pid" flush > /dev/null
load service.log
is "after flush, the log has just the allocations between start and stop" "$(row allocations Session .count)" 20
is "the log has just the calls between start and stop" "$(row calls 'Service:Keep (int)' .calls)" 1
is "the log has no samples, which were not started" "$(query .samples)" "[]"
like "the report says what was stopped" "$(query .notes)" "recording was stopped for .*: alloc, calls"

run logprof control "$pid" start gchandle
exits_saying "an event that was not chosen" 2 "'gchandle' is not among the events chosen for this log: sample,alloc"
run logprof control "$pid" dance
exits_saying "an unknown action" 2 "unknown action 'dance'"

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
exits_printing "a heap shot beside stuck and rude clients" 0 "the heap shot is in service.log"
kill "${stuck[@]}" 2> /dev/null
exec {silence}>&-
is "the shot is complete when the answer comes" "$(heap .shot.complete)" true
is "the shot has every Session" "$(heap --why=Session '.paths[0].count')" 4321
is "the shot has their root" "$(heap --why=Session '.paths[0].root.name')" Service.sessions

logprof control "$pid" start sample > /dev/null
tell spin 400
finish_service
is "the program leaves no socket" "$(find /tmp -maxdepth 1 -path "$socket")" ""
load service.log
between "samples do not stand for the time when they were stopped" "$(weight cpu .)" 1 "$(query '.logs[0].duration_ns - 3e8')"
at_least "samples see the spin after their start" "$(weight cpu Service:Spin)" 1
is "calls, which are stopped, do not see the spin" "$(row calls 'Service:Spin (int)' .calls)" ""
between "an open call gets no time while calls are stopped" "$(row calls 'Service:Main ()' .total_ns)" 0 \
    "$(logprof dump service.log | awk '$3 == "stopped" { at[++n] = $1 } END { print 1e9 * (at[3] - at[2]) + 1000 }')"

run mono --profile=logprof:paused "$programs/Service.exe" < /dev/null
exits_saying "paused needs control" 2 "add the option control"

done_testing
