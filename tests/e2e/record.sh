#!/usr/bin/env bash
# logprof record
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
unset LD_LIBRARY_PATH

run logprof record -e alloc -- mono "$programs/SuddenEnd.exe" exit
is "the command's status and output" "$status $out" "7 orders 5000"
name=$(echo SuddenEnd.*.logprof)
is "it ends with the log and the next command" "$err" "logprof: wrote $name
logprof: next, run: logprof report $name"
load "$name"
is "the log" "$(row allocations Order .count)" 5000

awkward="it's 100%p, \"odd\" ö.log"
run logprof record -o "$awkward" -e nodefaults -e "callspec='M:SearchCallback:Find, M:SearchCallback:Match'" \
    mono "$programs/SearchCallback.exe"
load "$awkward"
is "-o is taken literally, and options arrive whole" "$(query '[.calls[].calls] | sort')" "[50,5000]"
like "the next command can be pasted" "$(eval "${err##*run: }")" "5,050 calls"

mkdir sub
run logprof record -o all.log -e alloc -- sh -c 'cd sub; mono "$1"; mono "$2"' - \
    "$programs/SearchCallback.exe" "$programs/EventLeak.exe"
load all.log
is "the first process writes LOG" "$(row allocations Visit .count)" 5000
load all.log.[0-9]*
is "the second writes LOG.PID" "$(row allocations Page .count) all.log.$(query '.logs[0].pid')" "6000 $log"
like "both are listed" "$err" "report all.log all.log.[0-9]+$"

if [ -z "$EMULATOR" ]; then
    run logprof record -o exec.log -- "$BUILD_DIR/tests/helpers/emitter" nodefaults,output="$PWD/exec.log" 1 exec 2 exec 3
    like "each program of one process has its own log" "$err" "report exec.log exec.log.[0-9]+ exec.log.[0-9]+\.2$"
    load exec.log exec.log.*
    is "and all are whole" "$(query '[.spans[].count] | add')" 6
fi

cp all.log kept.log
run logprof record -o kept.log -- sh -c 'exit 5'
like "a command that is not Mono" "$status $err" "^5 logprof: sh never loaded the module"
is "leaves an old log alone" "$(cmp all.log kept.log)" ""

run logprof record -- sh -c 'kill -TERM $$'
is "a death by signal" "$status" 143
run logprof record -- no-such-command
is "a missing command" "$status" 127

run logprof record -o missing/a.log -- touch ran
like "an output that cannot be written is refused first" "$status $(echo ran*) $err" \
    "^1 ran\* logprof: cannot write missing/a.log: No such file.*-o$"
run logprof record -o /dev/full -- touch ran
like "so is a full device" "$status $err" "^1 .*No space left"
run logprof record -o sub -- touch ran
like "so is a folder" "$status $err" "^1 .*Is a directory"

run logprof record -e aloc -- mono "$programs/SearchCallback.exe"
like "a bad option" "$status [$out] $(wc -l <<< "$err") $err" "^2 \[\] 1 logprof: unknown option 'aloc'"
run logprof record -e output=x -- true
like "output= belongs to -o" "$status $err" "^2 .*use -o LOG"
run logprof record
is "no command" "$status" 2

done_testing
