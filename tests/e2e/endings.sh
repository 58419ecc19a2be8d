#!/usr/bin/env bash
# Signals and unhandled exceptions as ordinary ends, and what a restart does with the logs before it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly
provide emitter "$BUILD_DIR/tests/helpers/emitter"

# end_with SIGNAL COMMAND...: sends the signal once the command is ready. Sets $status, and $out to its output on one line.
end_with() {
    : > said
    env --default-signal=INT,HUP "${@:2}" > said 2> /dev/null &
    pid=$!
    await grep -q ready said
    kill "-$1" $pid
    reap $pid
    status=$? out=$(xargs < said)
}

# ended_whole CAUSE SIGNAL_REGEX: checks worker.log, and removes it.
ended_whole() {
    load worker.log
    is "the report's exit status is 0" "$load_status" 0
    is "the log is complete" "$(query .complete)" true
    is "the log gives the cause of the end" "$(query '.logs[0].ended_by')" "$1"
    like "the log names the signal, if there was one" "$(query '.logs[0].signal // ""')" "^$2$"
    has_objects Job 5000
    is "the log is the only file left" "$(echo worker.log*)" worker.log
    between "the log has the last samples" "$(weight cpu 'Worker:Work|clock')" 0.33e9 60e9
    rm worker.log
}

# Only for a run with `control`. Any other would leave alone the socket of a killed process that had the same id.
socket_is_removed() {
    is "the control socket is removed" "$(compgen -G "/tmp/logprof-$(query '.logs[0].pid').socket")" ""
}

check_signals() {
    local signal mode base=$label
    choose Worker
    for signal in TERM $(is_quick_emulation || echo INT HUP); do
        label="$base, SIG$signal"
        end_with "$signal" profiled output=worker.log,alloc,control "${program[@]}"
        exits_printing "the program" $((128 + $(kill -l "$signal"))) ready
        if [ "$runtime" = dotnet ] && ((dotnet_major < 10)) && [ "$signal" = TERM ]; then
            ended_whole exit "" # these versions shut down by themselves
        else
            like "the report says how it ended" "$(logprof report --section=summary worker.log)" "Ended +by SIG$signal"
            ended_whole signal "SIG$signal"
        fi
        socket_is_removed
    done

    if [ "$runtime" = mono ] && [ -z "$EMULATOR" ]; then # .NET has a handler of its own, so the thread goes on there
        label="$base, a thread that kills its process"
        run profiled output=worker.log,alloc "${program[@]}" self
        exits_printing "the program" 143 ready
        ended_whole signal SIGTERM

        label="$base, a library that puts the module's handler back to run once"
        end_with TERM profiled output=put-back.log "${program[@]}" put-back
        exits_printing "the program" 143 ready

        $CC -shared -fPIC -D_GNU_SOURCE "$SOURCE_DIR/tests/helpers/late_tgkill.c" -o late_tgkill.so
        for mode in preemptive hybrid; do
            label="$base, a $mode collector that suspends the thread which got SIGTERM"
            end_with TERM profiled output=worker.log,alloc env LD_PRELOAD="$PWD/late_tgkill.so" MONO_THREADS_SUSPEND=$mode "${program[@]}" collect
            exits_printing "the program" 143 ready
            succeeds "the race did take place" test -e raced
            ended_whole signal SIGTERM
            rm -f collect raced
        done
    fi

    [ "$runtime" = dotnet ] && ((dotnet_major >= 6)) || return 0
    for mode in observe:HUP observe:INT cancel:HUP cancel:TERM; do
        label="$base, a handler that will $mode"
        end_with "${mode#*:}" profiled output=worker.log,alloc "${program[@]}" "${mode%:*}"
        if [ "${mode%:*}" = cancel ]; then
            exits_printing "the program" 5 "ready got"
            ended_whole exit ""
        else
            exits_printing "the program" $((128 + $(kill -l "${mode#*:}"))) "ready got"
            ended_whole signal "SIG${mode#*:}"
        fi
    done
}

check_crashes() {
    local mode bare_status bare_out bare_reports base=$label
    choose Worker
    for mode in throw-and-tidy $(is_quick_emulation || echo throw throw-elsewhere); do
        label="$base, $mode"
        may_crash run "${program[@]}" "$mode"
        bare_status=$status bare_out=$out bare_reports=$(grep -c 'no database' <<< "$err")
        may_crash run profiled output=worker.log,alloc,control "${program[@]}" "$mode"
        exits_printing "the program" "$bare_status" "$bare_out"
        is "the runtime reports the exception as it does unprofiled" "$(grep -c 'no database' <<< "$err")" "$bare_reports"
        like "the report says how it ended" "$(logprof report --section=summary worker.log)" "Ended +by an unhandled exception"
        cp worker.log crashed
        ended_whole exception "(SIGABRT)?"
        socket_is_removed
    done

    label="$base, a restart"
    cp crashed worker.log
    may_crash run profiled output=worker.log,alloc "${program[@]}" abort
    load worker.log
    exits "a program that calls abort()" 134
    is "its log is not complete" "$(query .complete)" false
    like "the report says that it crashed" "$(query .problems)" "killed or crashed"
    same_file "the earlier log, of the exception, is kept" worker.log.earlier-1 crashed
    like "the report says where the earlier log is" "$(query .notes)" "kept as worker.log.earlier-1"
    run emitter output=worker.log 1
    load worker.log.earlier-2
    is "the log of the crash is kept too" "$(row allocations Job .count)" 5000
    is "its tail file is kept beside it" "$(stat -c %F worker.log.earlier-2.tail)" "regular file"
    like "its last events are recovered from there" "$(query .problems)" "were recovered"
}

check_first_process() {
    choose Worker
    for _ in 1 2; do may_crash run unshare -rpf --kill-child --mount-proc profiled output=app.%p.log,alloc "${program[@]}" throw; done
    load app.*.log
    is "process 1 of a container gets a new log at each restart" "$(echo app.*)" "app.1-2.log app.1.log"
    is "the two logs have the objects of both runs" "$(row allocations Job .count)" 10000
}

on_each_runtime check_signals
on_each_runtime check_crashes
if [ -z "$EMULATOR" ] && unshare -rpf --mount-proc true 2> /dev/null; then
    on_mono_and_newest_dotnet check_first_process
else
    skip "process 1 of a container" "it needs namespaces, and no emulator"
fi

label=
# spans LOG...: how many spans they have in all.
spans() {
    load "$@"
    query '[.spans[].count] | add'
}

run emitter nodefaults,output=clean.log 1
run emitter nodefaults,output=clean.log 2
is "a log that ended cleanly is not kept" "$(echo clean.log*)" clean.log
is "the new log takes its place" "$(spans clean.log)" 2

for count in 1 2; do run emitter nodefaults,output=killed.log $count kill; done
run emitter nodefaults,output=killed.log 4
is "the first log that was killed is kept" "$(spans killed.log.earlier-1)" 1
is "the second log that was killed is kept" "$(spans killed.log.earlier-2)" 2
is "the kept logs and the new one have every span" "$(spans killed.log*)" 7

if [ -z "$EMULATOR" ]; then
    run emitter nodefaults,output=exec.log 1 exec 2 exec 4
    is "after an exec, the log is the last program's" "$(spans exec.log)" 4
    is "the logs from before each exec are kept" "$(spans exec.log*)" 7
fi

run emitter nodefaults,output=pieces.log,rotate=100ms 1 pause pause 2 kill
run emitter nodefaults,output=pieces.log,rotate=100ms 4 pause pause 8
run emitter nodefaults,output=pieces.log,rotate=1h 16
is "the pieces of earlier runs stay" "$(spans pieces.log*)" 31
is "they are read as three runs" "$(query '.logs | length')" 3
is "only the run that was killed has a problem" "$(query '.problems | length')" 1
run emitter nodefaults,output=pieces.log,rotate=1h,keep=3 32
is "the pieces of earlier runs count towards keep=" "$(echo pieces.log* | wc -w)" 3
is "the newest piece that is kept is the last run's" "$(spans "$(printf '%s\n' pieces.log.piece-* | tail -n 1)")" 16
run emitter nodefaults,output=one.log,rotate=1h,keep=1 1 kill
run emitter nodefaults,output=one.log,rotate=1h,keep=1 2
is "even keep=1 lets a killed run's log outlast the restart" "$(spans one.log*)" 3

echo precious > notes.txt
run emitter nodefaults,output=notes.txt 1
exits_saying "an output that is no log" 42 "^logprof: cannot open notes.txt: it exists, and is not a log"
is "a file that is no log is not replaced" "$(cat notes.txt)" precious

# is_private_log DESCRIPTION LOG SPANS
is_private_log() {
    is "$1: only its owner may read the log" "$(stat -c %a "$2")" 600
    is "$1: the log belongs to the program's user" "$(stat -c %u "$2")" "$(id -u)"
    is "$1: the log has the new spans" "$(spans "$2")" "$3"
}

: > open.log
chmod 666 open.log
exec {reader}< open.log
run emitter nodefaults,output=open.log 1
is_private_log "a file that was there and open" open.log 1
is "whoever had the old file open reads nothing" "$(wc -c <&"$reader")" 0
if chown 65534 open.log 2> /dev/null && [ "$(id -u)" != 65534 ]; then
    run emitter nodefaults,output=open.log 2
    is_private_log "another user's file" open.log 2
else
    skip "another user's file" "this user cannot make one"
fi
(umask 022 && run emitter nodefaults,output=#7 1 7> inherited.log)
is_private_log "a file that came as a descriptor" inherited.log 1

done_testing
