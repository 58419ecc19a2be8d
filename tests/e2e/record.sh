#!/usr/bin/env bash
# logprof record
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
unset LD_LIBRARY_PATH

run logprof record -e alloc -- mono "$programs/SuddenEnd.exe" exit
exits_printing "a recorded command" 7 "orders 5000"
name=$(echo SuddenEnd.*.logprof)
is "it ends with the log and the next command" "$err" "logprof: wrote $name
logprof: next, run: logprof report $name"
load "$name"
is "the log has the command's objects" "$(row allocations Order .count)" 5000

awkward="it's 100%p, \"odd\" ö.log"
run logprof record -o "$awkward" -e nodefaults -e "callspec='M:SearchCallback:Find, M:SearchCallback:Match'" \
    mono "$programs/SearchCallback.exe"
load "$awkward"
succeeds "-o is taken literally" test -s "$awkward"
is "options arrive whole" "$(query '[.calls[].calls] | sort')" "[50,5000]"
like "the next command can be pasted" "$(eval "${err##*run: }")" "5,050 calls"

mkdir sub
run logprof record -o all.log -e alloc -- sh -c 'cd sub; mono "$1"; mono "$2"' - \
    "$programs/SearchCallback.exe" "$programs/EventLeak.exe"
load all.log
is "the first process writes LOG" "$(row allocations Visit .count)" 5000
load all.log.[0-9]*
is "the second process has a log of its own" "$(row allocations Page .count)" 6000
is "the second process writes LOG.PID" "$log" "all.log.$(query '.logs[0].pid')"
like "record lists both logs" "$err" "report all.log all.log.[0-9]+$"

if [ -z "$EMULATOR" ]; then
    run logprof record -o exec.log -- "$BUILD_DIR/tests/helpers/emitter" nodefaults,output="$PWD/exec.log" 1 exec 2 exec 3
    like "each program of one process has its own log" "$err" "report exec.log exec.log.[0-9]+ exec.log.[0-9]+\.2$"
    load exec.log exec.log.*
    is "together those logs have every span" "$(query '[.spans[].count] | add')" 6
fi

cp all.log kept.log
run logprof record -o kept.log -- sh -c 'exit 5'
exits_saying "a command that is not Mono" 5 "^logprof: sh never loaded the module"
same_file "such a command leaves an old log alone" kept.log all.log

run logprof record -- sh -c 'kill -TERM $$'
exits "a death by signal" 143
run logprof record -- no-such-command
exits "a missing command" 127

run logprof record -o missing/a.log -- touch ran
exits_saying "an output in a missing folder" 1 "^logprof: cannot write missing/a.log: No such file.*-o$"
succeeds "that output is refused before the command runs" test ! -e ran
run logprof record -o /dev/full -- touch ran
exits_saying "an output that is a full device" 1 "No space left"
run without_room_in_files logprof record -o a.log -- touch ran
exits_saying "a limit of 0 on the size of files" 1 "^logprof: cannot write a.log: File too large; raise .ulimit -f.$"
run logprof record -o sub -- touch ran
exits_saying "an output that is a folder" 1 "Is a directory"

run logprof record -e aloc -- mono "$programs/SearchCallback.exe"
refused "a bad option" 2 "^logprof: unknown option 'aloc'"
run logprof record -e output=x -- true
exits_saying "output= in place of -o" 2 "use -o LOG"
run logprof record
exits "no command" 2

done_testing
