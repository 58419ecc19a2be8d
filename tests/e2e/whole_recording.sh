#!/usr/bin/env bash
# A log's name stands for all processes and pieces of its recording, and --process narrows it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono
host=${MONO##*/}

# record_three LOG PERCENT: the first process throws nothing, as a launcher would, and two later ones throw 2 x PERCENT
# and 20 exceptions.
# shellcheck disable=SC2016 # the inner shell expands them
record_three() {
    checked logprof record ${1:+-o "$1"} -e nodefaults,exception -- \
        sh -c 'mono "$1/SearchCallback.exe"; mono "$1/Steady.exe" "$2" throw; mono "$1/Steady.exe" 10 pin throw' - "$programs" "$2" &> /dev/null
}

# The runtime may throw exceptions of its own.
planted=--name=InvalidOperationException

# thrown REPORT_ARGUMENT...
thrown() {
    logprof report --json $planted "$@" | jq '[.exceptions[]?.count] | add // 0'
}

record_three main.log 1000
stale=(main.log.*)
record_three main.log 100
record_three branch.log 1000
load main.log
is "an earlier recording has left its logs under the name" "$(find . -name 'main.log.*' | wc -l)" 4
is "the name stands for its own three processes" "$(query '.logs | length')" 3
is "they are in the order of their starts" "$(query '.logs | . == sort_by(.start_unix_ms)')" true
is "report has their events, and none of the earlier recording" "$(thrown main.log)" 220
is "export has them" "$(weight exception InvalidOperationException)" 220
worker=$(query '.logs[1].pid') helper=$(query '.logs[2].pid')
is "a later process's log stands for itself" "$(thrown "main.log.$worker")" 200
load main.log $planted "main.log.$helper"
is "a log that is named as well counts once" "$(query '[.exceptions[].count] | add')" 220
is "that needs no note" "$(query .notes)" "[]"

for pattern in Steady steady.EXE "$host Steady.exe" 'St*'; do
    is "--process=$pattern keeps that program" "$(logprof report --json --process="$pattern" main.log | jq -c '[.logs[].pid]')" "[$worker,$helper]"
done
is "--process takes a pid" "$(thrown --process="$helper" main.log)" 20
is "--process with a space matches arguments" "$(thrown --process='* pin *' main.log)" 20
is "export takes --process" "$(logprof export --format=folded --kind=exception $planted --process="$worker" main.log | awk '{ print $NF }')" 200
for command in report heap "export --format=folded" "diff main.log"; do
    # shellcheck disable=SC2086 # the command has arguments
    run logprof $command --process=Stead main.log
    refused "$command with a pattern that matches nothing" 1 "no process 'Stead'; choose from $host SearchCallback.exe \(pid [0-9]+\), $host Steady.exe \(pid $worker\)"
done
is "--process accepts the right log from a pipe" "$(thrown --process=Steady - < "main.log.$worker")" 200
run logprof report --process=Steady - < main.log
refused "--process with another log from a pipe" 1 "standard input has no process 'Steady'"

run logprof diff --kind=exception --fail-over=5 $planted main.log branch.log
exits_saying "a regression in a later process" 1 "\(220 to 2,020\)"
like "diff lists the processes" "$out" "^Before  main.log: $host SearchCallback.exe"$'\n'"        main.log.$worker: $host Steady.exe"
is "its JSON does too" "$(logprof diff --json main.log branch.log | jq -c '[.before.logs[1:][].pid]')" "[$worker,$helper]"
run logprof diff --kind=exception --fail-over=5 --process=SearchCallback main.log branch.log
exits "a regression in a process that is left out" 0
is "two logs of one recording are compared with each other" \
    "$(logprof diff --json --kind=exception $planted main.log "main.log.$worker" 2> /dev/null | jq -c '.kinds[0] | [.before, .after]')" "[0,200]"

mkdir moved
for file in main.log "main.log.$worker" "main.log.$helper"; do gzip < "$file" > "moved/$file.gz"; done
mv moved/main.log.gz moved/baseline.gz
is "logs are found after renaming and gzip" "$(thrown moved/baseline.gz)" 220
ln -s "$PWD/moved/baseline.gz" "$scratch/latest"
is "logs are found beside the target of a link" "$(thrown "$scratch/latest")" 220
: > "${stale[0]}"
like "an empty log that may belong is named" "$(logprof report main.log)" "Note +${stale[0]} is left out"

mkdir unnamed && cd unnamed || exit 99
record_three "" 100
first=$(echo SearchCallback.*.logprof) later=$(logprof report --json "$first" | jq '.logs[1].pid')
is "without -o, the first process's log stands for all" "$(thrown "$first")" 220
is "without -o, a later one stands for itself" "$(thrown "Steady.$later.logprof")" 200
cd .. || exit 99

# shellcheck disable=SC2016 # the inner shell expands them
checked logprof record -o leak.log -e nodefaults,heapshot,heapshot-on-shutdown -- \
    sh -c 'mono "$1/SearchCallback.exe"; mono "$1/EventLeak.exe"' - "$programs" &> /dev/null
# growth LOG [OPTION...]: what grew from the first shot to the last.
growth() {
    logprof heap --diff=first,last "$@" | grep -F Page
}
run logprof heap leak.log
exits_showing "heap" 0 "leak.log.[0-9]+: heap shot.*"
like "heap says which shots are whose" "$out" "1 of $host SearchCallback.exe \(pid [0-9]+\), 2 to [0-9]+ of $host EventLeak.exe"
like "heap takes --process" "$(logprof heap --process=SearchCallback leak.log)" "^leak.log: heap shot 1 of 1"
run logprof heap --diff=first,last --process=SearchCallback leak.log
refused "a diff in a process with one shot" 1 "would compare shot 1 with itself"
growth leak.log > whole
growth leak.log.[0-9]* > alone
same_file "first and last are shots of one process" whole alone

if [ -z "$EMULATOR" ]; then
    provide emitter "$BUILD_DIR/tests/helpers/emitter"
    # rotate SPANS: two processes make that many spans each, in several pieces.
    # shellcheck disable=SC2016 # the inner shell expands them
    rotate() {
        logprof record -o turning.log -- sh -c 'for i in 1 2; do emitter "nodefaults,rotate=4k,output=$PWD/turning.log" $1 pause $1 pause pause; done' - $(($1 / 2)) &> /dev/null
    }
    rotate 8000
    rotate 6000
    load turning.log
    at_least "both processes have rotated their logs" "$(find . -name 'turning.log*.piece-*' | sed 's/piece.*//' | sort -u | wc -l)" 3
    is "the name stands for the pieces of both, and none of an earlier recording" "$(query '[.spans[].count] | add')" 12000
    log_is_whole "the rotated recording"
fi

done_testing
