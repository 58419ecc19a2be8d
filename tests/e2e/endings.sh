#!/usr/bin/env bash
# Signals and unhandled exceptions as ordinary ends, and what a restart does with the logs before it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly
provide emitter "$BUILD_DIR/tests/helpers/emitter"

# end_with SIGNAL COMMAND...: sends that once the command is ready. Sets $result to its status and output, and $pid.
end_with() {
    : > said
    env --default-signal=INT,HUP "${@:2}" > said 2> /dev/null &
    pid=$!
    await grep -q ready said
    kill "-$1" $pid
    reap $pid
    result="$? $(xargs < said)"
}

# ended_whole CAUSE: for worker.log, of the process $pid.
ended_whole() {
    load worker.log
    like "one whole log, which says so" "$? $(query '[.complete, .logs[0].ended_by, .logs[0].signal] | join(" ")') \
$(row allocations Job .count) $(echo worker.log*) $(compgen -G "/tmp/logprof-$(query '.logs[0].pid').socket")" "^0 true ($1) 5000 worker.log $"
    between "with its last samples" "$(weight cpu 'Worker:Work|clock')" 0.33e9 60e9
    rm worker.log
}

check_signals() {
    local signal mode base=$label
    choose Worker
    for signal in TERM $(is_brief || echo INT HUP); do
        label="$base, SIG$signal"
        end_with "$signal" profiled output=worker.log,alloc,control "${program[@]}"
        is "status and output" "$result" "$((128 + $(kill -l "$signal"))) ready"
        if [ "$runtime" = dotnet ] && ((dotnet_major < 10)) && [ "$signal" = TERM ]; then
            ended_whole "exit " # these shut down by themselves
            continue
        fi
        like "the report says how it ended" "$(logprof report --section=summary worker.log)" "Ended +by SIG$signal"
        ended_whole "signal SIG$signal"
    done

    if [ "$runtime" = mono ] && [ -z "$EMULATOR" ]; then # .NET has a handler of its own, so the thread goes on there
        label="$base, a thread that kills its process"
        run profiled output=worker.log,alloc "${program[@]}" self
        is "does not go on" "$status $out" "143 ready"
        ended_whole "signal SIGTERM"

        label="$base, a library that puts the module's handler back to run once"
        end_with TERM profiled output=put-back.log "${program[@]}" put-back
        is "SIGTERM still ends the program" "$result" "143 ready"

        $CC -shared -fPIC -D_GNU_SOURCE "$SOURCE_DIR/tests/helpers/late_tgkill.c" -o late_tgkill.so
        for mode in preemptive hybrid; do
            label="$base, a $mode collector that suspends the thread which got SIGTERM"
            end_with TERM profiled output=worker.log,alloc env LD_PRELOAD="$PWD/late_tgkill.so" MONO_THREADS_SUSPEND=$mode "${program[@]}" collect
            is "status and output" "$result $(ls raced)" "143 ready raced"
            ended_whole "signal SIGTERM"
            rm -f collect raced
        done
    fi

    [ "$runtime" = dotnet ] && ((dotnet_major >= 6)) || return 0
    for mode in observe:HUP observe:INT cancel:HUP cancel:TERM; do
        label="$base, a handler that will $mode"
        end_with "${mode#*:}" profiled output=worker.log,alloc "${program[@]}" "${mode%:*}"
        is "status and output" "$result" "$([ "${mode%:*}" = cancel ] && echo 5 || echo $((128 + $(kill -l "${mode#*:}")))) ready got"
        ended_whole "$([ "${mode%:*}" = cancel ] && echo 'exit ' || echo "signal SIG${mode#*:}")"
    done
}

check_crashes() {
    local mode bare base=$label
    choose Worker
    for mode in throw-and-tidy $(is_brief || echo throw throw-elsewhere); do
        label="$base, $mode"
        run "${program[@]}" "$mode"
        bare="$status $out $(grep -c 'no database' <<< "$err")"
        run profiled output=worker.log,alloc,control "${program[@]}" "$mode"
        is "status and output" "$status $out $(grep -c 'no database' <<< "$err")" "$bare"
        like "the report says how it ended" "$(logprof report --section=summary worker.log)" "Ended +by an unhandled exception"
        cp worker.log crashed
        ended_whole "exception (SIGABRT)?"
    done

    label="$base, a restart"
    cp crashed worker.log
    run profiled output=worker.log,alloc "${program[@]}" abort
    load worker.log
    like "abort() is still a crash" "$status $(query '[.complete, .problems]')" '^134 \[false,.*killed or crashed'
    like "the log of the exception is kept" "$(cmp crashed worker.log.earlier-1 && query .notes)" "kept as worker.log.earlier-1"
    run emitter output=worker.log 1
    load worker.log.earlier-2
    like "and so is that of the crash, with its tail" "$(row allocations Job .count) $(stat -c %F worker.log.earlier-2.tail) $(query .problems)" \
        "^5000 regular file .*were recovered"
}

check_first_process() {
    choose Worker
    for _ in 1 2; do run unshare -rpf --kill-child --mount-proc profiled output=app.%p.log,alloc "${program[@]}" throw; done
    load app.*.log
    is "process 1 of a container gets a new log at each restart" "$(echo app.*) $(row allocations Job .count)" "app.1-2.log app.1.log 10000"
}

on_each_runtime check_signals
on_each_runtime check_crashes
if [ -z "$EMULATOR" ] && unshare -rpf --mount-proc true 2> /dev/null; then
    OLDER_DOTNETS=' ' on_each_runtime check_first_process
else
    skip "process 1 of a container" "it needs namespaces, and no emulator"
fi

label=
spans() {
    load "$@"
    query '[.spans[].count] | add'
}

run emitter nodefaults,output=clean.log 1
run emitter nodefaults,output=clean.log 2
is "a log that ended cleanly is replaced" "$(echo clean.log*) $(spans clean.log)" "clean.log 2"

for count in 1 2; do run emitter nodefaults,output=killed.log $count kill; done
run emitter nodefaults,output=killed.log 4
is "each that was killed is kept" "$(spans killed.log.earlier-1) $(spans killed.log.earlier-2) $(spans killed.log*)" "1 2 7"

if [ -z "$EMULATOR" ]; then
    run emitter nodefaults,output=exec.log 1 exec 2 exec 4
    is "so is the log from before an exec" "$(spans exec.log) $(spans exec.log*)" "4 7"
fi

run emitter nodefaults,output=pieces.log,rotate=100ms 1 pause pause 2 kill
run emitter nodefaults,output=pieces.log,rotate=100ms 4 pause pause 8
run emitter nodefaults,output=pieces.log,rotate=1h 16
is "an earlier run's pieces stay" "$(spans pieces.log*) $(query '.logs | length') $(query '.problems | length')" "31 3 1"
run emitter nodefaults,output=pieces.log,rotate=1h,keep=3 32
is "and count towards keep=" "$(echo pieces.log* | wc -w) $(spans "$(printf '%s\n' pieces.log.piece-* | tail -n 1)")" "3 16"
run emitter nodefaults,output=one.log,rotate=1h,keep=1 1 kill
run emitter nodefaults,output=one.log,rotate=1h,keep=1 2
is "even keep=1 lets a killed run's log outlast the restart" "$(spans one.log*)" 3

echo precious > notes.txt
run emitter nodefaults,output=notes.txt 1
like "a file that is no log is not replaced" "$status $(cat notes.txt) $err" "^42 precious logprof: cannot open notes.txt: it exists, and is not a log"

: > open.log
chmod 666 open.log
exec {reader}< open.log
run emitter nodefaults,output=open.log 1
is "a log is its owner's alone, though the file was there and open" "$(stat -c '%a %u' open.log) $(wc -c <&"$reader") $(spans open.log)" "600 $(id -u) 0 1"
if chown 65534 open.log 2> /dev/null && [ "$(id -u)" != 65534 ]; then
    run emitter nodefaults,output=open.log 2
    is "or was another user's" "$(stat -c '%a %u' open.log) $(spans open.log)" "600 $(id -u) 2"
else
    skip "another user's file" "this user cannot make one"
fi
(umask 022 && run emitter nodefaults,output=#7 1 7> inherited.log)
is "or came as a descriptor" "$(stat -c %a inherited.log) $(spans inherited.log)" "600 1"

done_testing
