#!/usr/bin/env bash
# The module's options and outputs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

search() {
    run mono "--profile=logprof$1" "$programs/SearchCallback.exe"
}
finished="matches tried 5000"

visits_in() {
    load "$1"
    echo "$(query .complete) $(row allocations Visit .count)"
}

# refuses OPTIONS PATTERN
refuses() {
    search ":$1"
    like "$1 is refused in one line" "$status [$out] $(wc -l <<< "$err") $err" "^2 \[\] 1 logprof: .*$2"
}
refuses aloc "unknown option 'aloc'.*help"
refuses alloc=1 "'alloc' takes no value"
refuses maxframes "'maxframes' needs a value"
refuses maxframes=-1 "bad value '-1' for option 'maxframes'; give a number"
refuses callspec=X:Y "bad value 'X:Y' for option 'callspec'"
refuses output= "bad value '' for option 'output'"
is "and no file is made" "$(ls)" ""

search :help
like "help lists the options and runs nothing" "$status $out" "^0 Usage: .*\[no\]alloc.*callspec=SPEC.*output=NAME.*LOG$"

search ""
is "without options" "$status $out $err" "0 $finished "
like "the log is PROGRAM.PID.logprof" "$(ls)" '^SearchCallback\.[0-9]+\.logprof$'
is "for its owner only" "$(stat -c %a ./*.logprof)" 600
load ./*.logprof
is "the defaults" "$(query '[.jit, .gc, .allocations, .calls] | map(length > 0)')" "[true,true,false,false]"
is "precompiled methods are not named" \
    "$(logprof dump "$log" | grep -c ' jit ')" "$(query '[.jit[].compilations] | add')"
is "the program's image, with the MVID in its metadata" \
    "$(query '.images[] | select(.name == "SearchCallback") | "\(.path) \(.mvid)"')" \
    "$(realpath "$programs/SearchCallback.exe") $(monodis --module "$programs/SearchCallback.exe" | grep -oE '[0-9A-F-]{36}')"
rm ./*.logprof

search ": NoDefaults , ALLOC ,, Output = 'a, b.log' "
is "case, spaces and quotes" "$(visits_in 'a, b.log') $(query '.jit + .gc | length')" "true 5000 0"

search ":alloc,output=run-%p-%t-%%"
like "%p and %t" "$(echo run-*)" "^run-[0-9]+-$(date -u +%Y)[0-9]{10}-%$"
is "%p is the process id" "$(visits_in run-*) $(query '.logs[0].pid')" "true 5000 $(echo run-* | cut -d - -f 2)"

search :alloc,calls,output=old.log
search :alloc,output=old.log
is "an old log is replaced" "$(visits_in old.log)" "true 5000"

search ":alloc,output=|logprof report --json - > piped.json"
is "|COMMAND, finished before the program ends" "$(jq '.allocations[] | select(.class == "Visit").count' piped.json)" 5000

search ":alloc,output=#7" 7> descriptor.log
is "#FD" "$(visits_in descriptor.log)" "true 5000"

run mono --profile=logprof:alloc,output=twice.log --profile=logprof:alloc,output=other.log "$programs/SearchCallback.exe"
is "named twice, it records once" "$(visits_in twice.log) $(echo other.*)" "true 5000 other.*"
like "and says so" "$err" "^logprof: the profiler is named twice.*other.log"

# runs_on OUTPUT PATTERN
runs_on() {
    search ":alloc,output=$1"
    like "with output=$1 the program runs on" "$status [$out] $(wc -l <<< "$err") $err" \
        "^0 \[$finished\] 1 logprof: cannot $2.*output=$"
}
runs_on missing/a.log "open missing/a.log: No such file"
runs_on /dev/full "write to /dev/full: No space left"
runs_on "#999" "open #999: Bad file descriptor"
run mono "--profile=logprof:alloc,output=|exec touch gone <&-" "$programs/Service.exe" < <(await test -e gone; printf 'churn 100000\nkeep 1\n')
like "so it does when the command is gone" "$status [$(xargs <<< "$out")] $err" \
    "^0 \[[0-9]+ done done\] logprof: cannot write to \|exec touch gone <&-: Broken pipe"

done_testing
