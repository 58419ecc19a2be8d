#!/usr/bin/env bash
# The module's options and outputs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

# search :OPTIONS: runs SearchCallback under the module.
search() {
    run mono "--profile=logprof$1" "$programs/SearchCallback.exe"
}
finished="matches tried 5000"

# has_every_visit DESCRIPTION LOG
has_every_visit() {
    load "$2"
    is "$1: the log is complete" "$(query .complete)" true
    is "$1: the log has every Visit" "$(row allocations Visit .count)" 5000
}

# refuses OPTIONS PATTERN
refuses() {
    search ":$1"
    refused "the option $1" 2 "^logprof: .*$2"
}
refuses aloc "unknown option 'aloc'.*help"
refuses alloc=1 "'alloc' takes no value"
refuses maxframes "'maxframes' needs a value"
refuses maxframes=-1 "bad value '-1' for option 'maxframes'; give a number"
refuses callspec=X:Y "bad value 'X:Y' for option 'callspec'"
refuses output= "bad value '' for option 'output'"
is "a refused option makes no file" "$(ls)" ""

search :help
exits_showing "help, which runs no program" 0 "^Usage: .*\[no\]alloc.*callspec=SPEC.*output=NAME.*LOG$"

search ""
exits_printing "without options" 0 "$finished"
says_nothing "without options"
like "the log is PROGRAM.PID.logprof" "$(ls)" '^SearchCallback\.[0-9]+\.logprof$'
is "the log is its owner's alone" "$(stat -c %a ./*.logprof)" 600
load ./*.logprof
at_least "compilations are recorded by default" "$(query '.jit | length')" 1
at_least "collections are recorded by default" "$(query '.gc | length')" 1
is "allocations are not recorded by default" "$(query .allocations)" "[]"
is "calls are not recorded by default" "$(query .calls)" "[]"
is "precompiled methods are not named" \
    "$(logprof dump "$log" | grep -c ' jit ')" "$(query '[.jit[].compilations] | add')"
image='.images[] | select(.name == "SearchCallback")'
is "the program's image has its path" "$(query "$image.path")" "$(realpath "$programs/SearchCallback.exe")"
is "the program's image has the MVID in its metadata" "$(query "$image.mvid")" \
    "$(checked monodis --module "$programs/SearchCallback.exe" | grep -oE '[0-9A-F-]{36}')"
rm ./*.logprof

search ": NoDefaults , ALLOC ,, Output = 'a, b.log' "
has_every_visit "options with capitals, spaces and quotes" 'a, b.log'
is "NoDefaults leaves compilations out" "$(query .jit)" "[]"
is "NoDefaults leaves collections out" "$(query .gc)" "[]"

search ":alloc,output=run-%p-%t-%%"
like "%p, %t and %% are replaced in the log's name" "$(echo run-*)" "^run-[0-9]+-$(date -u +%Y)[0-9]{10}-%$"
has_every_visit "a name with %p" run-*
is "%p is the process id" "$(query '.logs[0].pid')" "$(echo run-* | cut -d - -f 2)"

search :alloc,calls,output=old.log
search :alloc,output=old.log
has_every_visit "an old log is replaced" old.log

search ":alloc,output=|logprof report --json - > piped.json"
is "output=|COMMAND has finished when the program ends" "$(jq '.allocations[] | select(.class == "Visit").count' piped.json)" 5000

search ":alloc,output=#7" 7> descriptor.log
has_every_visit "output=#FD" descriptor.log

run mono --profile=logprof:alloc,output=twice.log --profile=logprof:alloc,output=other.log "$programs/SearchCallback.exe"
has_every_visit "a profiler that is named twice" twice.log
is "a profiler that is named twice writes no second log" "$(compgen -G 'other.*')" ""
like "a profiler that is named twice says so" "$err" "^logprof: the profiler is named twice.*other.log"

# runs_on OUTPUT MESSAGE_REGEX: the program runs to its end, although that output fails.
runs_on() {
    search ":alloc,output=$1"
    exits_printing "with output=$1" 0 "$finished"
    says_one_line "with output=$1"
    like "with output=$1: the message gives the cause" "$err" "^logprof: cannot $2.*output=$"
}
runs_on missing/a.log "open missing/a.log: No such file"
runs_on /dev/full "write to /dev/full: No space left"
runs_on "#999" "open #999: Bad file descriptor"
run mono "--profile=logprof:alloc,output=|exec touch gone <&-" "$programs/Service.exe" < <(await test -e gone; printf 'churn 100000\nkeep 1\n')
exits_saying "with a command that is gone" 0 "^logprof: cannot write to \|exec touch gone <&-: Broken pipe"
like "with a command that is gone, the program does all its work" "$(xargs <<< "$out")" "^[0-9]+ done done$"

done_testing
