#!/usr/bin/env bash
# `logprof record` between a program and whoever starts it: signals, statuses and the ways in which services are launched.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
[ -z "$EMULATOR" ] || skip_all "an emulator has signals and threads of its own"
unset LD_LIBRARY_PATH
emitter=$BUILD_DIR/tests/helpers/emitter
$CC "$SOURCE_DIR/tests/helpers/listener.c" -o "$scratch/bin/listener"

# start_group COMMAND...: as the leader of a process group, $group. It is to print "ready" and its id, $child.
start_group() {
    : > said
    set -m
    env --default-signal "$@" > said 2> complaints &
    group=$!
    set +m
    await grep -q ready said
    child=$(sed -n 's/^ready //p' said)
}

has_state() {
    [[ $(ps -o stat= -p "$1") = $2* ]]
}

is_gone() {
    ! kill -0 "$1" || has_state "$1" Z
}

# SIGCONT discards the stops that are pending, so it comes before them.
mapfile -t numbers < <(kill -l HUP INT QUIT ILL ABRT USR1 SEGV USR2 PIPE ALRM TERM CHLD CONT TSTP URG XCPU VTALRM PROF WINCH IO PWR RTMIN RTMIN+5)
for target in "record alone:" "the group:-"; do
    start_group logprof record -- listener
    for number in "${numbers[@]}"; do
        kill "-$number" -- "${target#*:}$group"
        await grep -qx "$number" said
    done
    kill -s RTMAX-4 $group
    wait $group
    is "after the signals to ${target%:*}, record has the program's status" $? 9
    is "each signal to ${target%:*} arrives once" "$(tail -n +2 said | xargs)" "${numbers[*]}"
done

start_group logprof record -- listener
kill -STOP -- -$group
await has_state $group T
await has_state "$child" T
kill -CONT $group
kill -s RTMAX-4 $group
wait $group
is "a stopped group runs to its end when only record is continued" $? 9
is "the program gets that SIGCONT once" "$(tail -n +2 said)" "$(kill -l CONT)"

for target in '$PPID:its parent' '0:its group'; do
    start_group bash -c 'trap "echo parent" USR1; echo ready; logprof record -- sh -c "trap \"echo child\" USR1; kill -USR1 $0"; exit' "${target%:*}"
    wait $group
    is "the program's signal to ${target#*:} goes there" "$(xargs < said)" "ready $([ "${target%:*}" != 0 ] || echo 'child ')parent"
done

for launcher in "" "setpriv --reuid=65534"; do
    # shellcheck disable=SC2086 # it has several words, or none
    $launcher true 2> /dev/null || { skip "killing record, with $launcher" "this user cannot do that"; continue; }
    # shellcheck disable=SC2086
    start_group logprof record -- $launcher sh -c 'echo "$LOGPROF_RECORD_LIST"; echo ready $$; exec sleep 100'
    list=$(head -n 1 said)
    succeeds "record has a temporary file while it runs" test -e "$list"
    kill -KILL $group
    wait $group 2> /dev/null
    await is_gone "$child"
    is "killing record ends the program${launcher:+, even after it changed its user}" $? 0
    await test ! -e "${list%/*}"
    is "killing record leaves no temporary file" $? 0
done

start_group logprof record -- sh -c 'echo ready $$; exec sleep 100'
kill -TSTP -- -$group
await has_state $group T
is "Ctrl-Z stops both" "$(ps -o stat= -p "$group,$child" | cut -c 1 | xargs)" "T T"
kill -CONT -- -$group
await has_state "$child" S
kill -TERM $group
await is_gone $group
is "both continue, and end on SIGTERM" $? 0

start_group bash -c 'for round in 1 2; do logprof record -- sh -c "echo ready $round; [ $round = 2 ] || exec sleep 100"; done'
kill -INT -- -$group
(wait $group) 2> /dev/null
await is_gone $group
is "Ctrl-C stops a loop" "$(cat said)" "ready 1"

mkfifo go
{ logprof record -- sh -c 'echo first; read -r _ < go; exit 7' 2>&1; echo $? > status; } | { head -n 1 > /dev/null; exec <&-; echo > go; }
is "the status survives a closed pipe" "$(cat status)" 7

# inherits WHAT SCRIPT: the script prints the same under record as without it.
inherits() {
    is "the program inherits the same $1" \
        "$(env --ignore-signal=CHLD,USR1 logprof record -- bash -c "$2" 2> /dev/null)" "$(env --ignore-signal=CHLD,USR1 sh -c 'exec bash -c "$0"' "$2")"
}
inherits signals 'grep -E "Sig(Blk|Ign)" /proc/self/status; true'
inherits descriptors 'ls /proc/self/fd'
is "what systemd meant for record is the program's" \
    "$(sh -c 'LISTEN_PID=$$ exec logprof record -- sh -c "echo \$((LISTEN_PID == \$\$))"' 2> /dev/null)" 1

run logprof record -- sh -c '"$0" nodefaults,output="$PWD/gone.log" 1; rm gone.log' "$emitter"
is "a log that is gone is not said to be written" "$err" "logprof: the log gone.log is gone: No such file or directory"
run logprof record -- sh -c '"$0" nodefaults,output="$PWD/empty.log" 1; : > empty.log' "$emitter"
like "a log that is empty is not said to be written" "$err" "^logprof: the log empty.log is empty[^:]*$"
run logprof record -- "$emitter" nodefaults,output=killed.log 3 kill
exits "a killed program" 137
is "the tail file of a killed program is put beside its log" "$(stat -c %F killed.log.tail)" "regular file"
run logprof record -- "$emitter" nodefaults,output=/dev/fd/3 1 3> passed.log
is "a log in a descriptor is not said to be gone" "$err" "logprof: the log's destination was /dev/fd/3"
succeeds "the log in the descriptor is whole" logprof check passed.log
if setpriv --reuid=65534 true 2> /dev/null && [ "$(id -u)" = 0 ]; then
    run logprof record -- "$emitter" nodefaults,output=dropped.log 1 nobody 1
    exits_saying "a program that gives up its privileges" 42 "wrote dropped.log"$'\n'
    is "a program that gives up its privileges leaves one file" "$(echo dropped.log*)" dropped.log
else
    skip "a program that gives up its privileges" "this user has none"
fi
echo unrelated > plain.log.tail
run logprof record -- "$emitter" nodefaults,output=plain.log 1
like "a file that only has a tail file's name is not taken for one" "$err" "wrote plain.log"$'\n'
if unshare -U true 2> /dev/null; then # there even root cannot read it
    chmod 0 plain.log.tail
    run unshare -U logprof record -- "$emitter" nodefaults,output=plain.log 1
    is "an unreadable file with a tail file's name is not removed" "$(echo plain.log*)" "plain.log plain.log.tail"
    like "beside that file, the log is said to be written" "$err" "wrote plain.log"
else
    skip "an unreadable file with a tail file's name" "it needs a user namespace"
fi
run logprof record -- sh -c '{ read -r _ < go; } & echo $!'
like "a start script's background process is told of" "$err" "^logprof: sh has ended without a log, but left process $out running"
echo > go

# sessions LOG: loads it, and prints how many objects of Session it has.
sessions() {
    load "$1"
    row allocations Session .count
}

check_launches() {
    choose Service
    LOGPROF_OPTIONS=$'"alloc,nojit"\r' run logprof record -o env.log -e nosample -- "${program[@]}" <<< "keep 7"
    is "LOGPROF_OPTIONS, as an env file leaves it, turns alloc on" "$(sessions env.log)" 7
    is "LOGPROF_OPTIONS turns jit off" "$(query .jit)" "[]"
    is "-e holds beside LOGPROF_OPTIONS" "$(query .samples)" "[]"
    LOGPROF_OPTIONS=alloc,output=own.log run logprof record -- "${program[@]}" <<< "keep 8"
    is "the output in LOGPROF_OPTIONS gets the log" "$(sessions own.log)" 8
    like "record names that output" "$err" "^logprof: wrote own.log"

    rm -f go
    mkfifo go
    logprof record -o steered.log -e control -- sh -c '"$@"; exit' - "${program[@]}" <> go > said 2> /dev/null &
    await test -s said
    like "control takes the id of record" "$(logprof control $! status)" "^pid: $(head -n 1 said)"
    kill "$(head -n 1 said)"
    wait $! 2> /dev/null

    if [ -d "$scratch/locales/tr_TR.UTF-8" ]; then
        LOCPATH=$scratch/locales LC_ALL=tr_TR.UTF-8 run logprof record -o turkish.log -e JIT,MONITOR,ALLOC,CALLSPEC=SERVICE -- "${program[@]}" <<< "keep 9"
        exits "in a Turkish locale" 0
        is "in a Turkish locale, ALLOC is understood" "$(sessions turkish.log)" 9
        at_least "in a Turkish locale, CALLSPEC=SERVICE selects methods" "$(query '.calls | length')" 1
    else
        skip "a Turkish locale" "localedef cannot make one"
    fi

    if unshare -rm true 2> /dev/null; then
        run unshare -rm sh -c 'mount --bind . . && cd "$PWD" && for folder in /tmp /dev/shm; do
            mount --rbind $folder $folder && mount -o remount,bind,ro $folder || exit; done; exec "$@"' - \
            logprof record -e alloc -o confined.log -- "${program[@]}" <<< "keep 10"
        exits_saying "with only the log's folder writable" 0 "^logprof: wrote confined.log"
        is "with only the log's folder writable, the log has the objects" "$(sessions confined.log)" 10
    else
        skip "a read-only /tmp" "this user cannot mount one"
    fi

    if [ -e "$scratch/copy/logprof" ] && setpriv --reuid=65534 --regid=65534 --clear-groups "${program[@]}" < /dev/null &> /dev/null; then
        chmod 777 .
        run "$scratch/copy/logprof" record -e alloc -o theirs.log -- setpriv --reuid=65534 --regid=65534 --clear-groups "${program[@]}" <<< "keep 11"
        is "a program that becomes another user is recorded" "$(sessions theirs.log)" 11
        is "its log belongs to that user" "$(stat -c %u theirs.log)" 65534
        like "record names its log" "$err" "^logprof: wrote theirs.log"
    else
        skip "a program that becomes another user" "this user cannot run the runtime as one"
    fi
}

mkdir "$scratch/locales"
localedef -i tr_TR -f UTF-8 "$scratch/locales/tr_TR.UTF-8" 2> /dev/null
if [ "$(id -u)" = 0 ]; then # the build's own folders may be closed to others
    mkdir -p "$scratch/copy/module"
    cp "$BUILD_DIR/logprof" "$scratch/copy"
    cp "$BUILD_DIR/module/libmono-profiler-logprof.so" "$scratch/copy/module"
    chmod -R a+rX "$scratch"
fi
on_mono_and_newest_dotnet check_launches

DOTNET_EnableDiagnostics=0 run logprof record -- sh -c 'echo running >&2'
like "diagnostics that are off are told of beforehand" "$err" "^logprof: with DOTNET_EnableDiagnostics=0, .*running"

done_testing
