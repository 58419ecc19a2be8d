#!/usr/bin/env bash
# One recording after another in a running program, by `logprof control` and through logprof.h.
# scripts/soak sets SOAK_RUNS for the long version.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
# shellcheck source=tests/lib/service.sh
. "$SOURCE_DIR/tests/lib/service.sh"
need_part recorder
decode_quickly

control() {
    run logprof control "$pid" "$@"
}

check_control() {
    choose Service
    launch_service profiled output=first.log,control,nodefaults,alloc,label=phase=one "${program[@]}"
    tell keep 1
    control begin -o early.log
    refused "begin during a recording" 1 "still recording to first.log; finish that with the action end"
    control end
    exits_printing end 0 "first.log is finished"
    load first.log
    log_is_whole "the first recording"
    has_objects Session 1
    is "the first recording leaves no tail file" "$(find . -name '*.tail')" ""

    tell keep 20
    tell spin 1 # so that Spin is compiled between the recordings
    control status
    exits_showing "status between recordings" 0 "log: none"
    control heapshot
    refused "a heap shot between recordings" 1 "its recording has ended; start another with the action begin"
    control begin -e calls
    refused "an option that needs a launch" 2 "cannot turn on the option 'calls' while it runs.*logprof record -e calls"
    control begin -e aloc
    refused "an unknown option" 2 "unknown option 'aloc'"
    control begin -o missing/second.log
    refused "an output that cannot be opened" 1 "cannot open .*missing/second.log: No such file"

    control begin -o service.log -e service
    exits "service, of which some parts need a launch" 0
    control end
    load service.log
    like "the report says what service has left out" "$(query '.notes[]')" "service leaves out [a-z,-]*requests,awaits, "

    control begin -o second.log -e alloc,sample=1000
    exits_printing begin 0 "recording to $PWD/second.log"
    tell keep 300
    tell spin 400
    control heapshot
    exits "a heap shot in the second recording" 0
    control end
    load second.log
    log_is_whole "the second recording"
    has_objects Session 300
    is "its allocations have their stack" "$(weight alloc-count 'Service:Main.*;Service:Keep.*;Session$')" 300
    local callers='Service:Main.*;'
    [ "$ARCH" != generic ] || callers= # only the innermost frame is known
    at_least "its samples name code that was compiled before it" "$(weight cpu "${callers}Service:Spin")" 1
    at_least "its first samples have their own times" "$(logprof dump second.log | awk '$3 == "sample" && ++seen <= 10 { print $1 }' | sort -u | wc -l)" 5
    is "its heap shot has the objects from before it too" "$(heap --why=Session '.paths[0].count')" 321
    like "it says that it lacks earlier waits" "$(query .notes)" "waits for locks that began before this log"
    [ "$runtime" = dotnet ] || is "it has the domain that was loaded before it" "$(query '[.domains[].name]')" '["Service.exe"]'
    is "it has its own settings" "$(query '.logs[0].settings.sample')" 1000
    is "it lacks the first one's labels" "$(query '.logs[0].labels')" "{}"

    control begin -o shots.log -e heapshot
    control status
    like "status counts the heap shots of this log" "$out" "heap shots: 0"
    tell collect 4
    control end
    load shots.log
    is "heapshot in a later recording takes one at each collection" "$(query '.heapshots | length')" 4

    control begin
    exits_printing "begin without a name" 0 "recording to $PWD/Service.$pid.logprof"
    control end
    control begin
    exits_printing "a name with the process's id is not used twice" 0 "recording to $PWD/Service.$pid-2.logprof"
    finish_service
    load "Service.$pid-2.logprof"
    log_is_whole "the recording that the program's exit ends"
    is "the program's exit removes the socket" "$(find /tmp -maxdepth 1 -name "logprof-$pid.socket")" ""
    is "the refused starts have left no file" "$(find . -name 'early*' -o -name 'Service.*-3.logprof')" ""
}
on_mono_and_newest_dotnet check_control

# signal_service REQUEST...: sends those requests, and then SIGTERM.
signal_service() {
    local request
    launch_service profiled output=signalled.log,control "${program[@]}"
    for request; do
        # shellcheck disable=SC2086 # a request has several words
        control $request
    done
    kill -TERM "$pid"
    reap "$pid"
    status=$?
    close_service_pipes
}

check_sampling_interval() {
    [ "$runtime" = dotnet ] || return 0
    choose Service
    launch_service profiled output=sampled.log,control,alloc-sample "${program[@]}"
    control end
    control begin -e alloc-sample=10k
    refused "an interval that needs every allocation's callback" 2 "cannot turn on the option 'alloc-sample'"
    finish_service
}
on_mono_and_newest_dotnet check_sampling_interval

check_signals() {
    choose Service
    signal_service end
    exits "SIGTERM between recordings" 143
    is "it removes the socket" "$(find /tmp -maxdepth 1 -name "logprof-$pid.socket")" ""
    signal_service end "begin -o later.log"
    exits "SIGTERM in a later recording" 143
    load later.log
    log_is_whole "that recording"
}
on_mono_and_newest_dotnet check_signals

# counts LIST CLASS: the class's count in each of the reports.
counts() {
    jq -sc --arg class "$2" "map([.$1[] | select(.class == \$class).count] | add // 0)" reports
}

# restart_often LAUNCH_OPTIONS OPTIONS
restart_often() {
    local rounds=${SOAK_RUNS:-$([ "$EMULATOR" ] && echo 6 || echo 30)} round
    local label="$label, [$2]"
    rm -f ./*.log
    run profiled "output=launch.log,$1" "${program[@]}" "$rounds" "$2"
    exits_printing "the program" 0 "rounds: $rounds"$'\nmore threads: 0\nmore descriptors: 0'
    says_nothing "the program"
    for ((round = 1; round <= rounds; round++)); do
        logprof report --json --section=summary,allocations,exceptions "$round.log"
    done > reports
    is "each log is complete" "$(jq -s 'map(select(.complete)) | length' reports)" "$rounds"
    is "each log has its own objects" "$(counts allocations Parcel)" "$(jq -nc "[range($rounds) | 10 + (. + 1) % 10]")"
    is "each log has its own throws" "$(counts exceptions Misdelivery)" "$(jq -nc "[range($rounds) | (. + 1) % 3]")"
    load "$rounds.log"
    is "the last log names the threads that began between recordings" "$(query '[.threads[] | select(.name == "noise")] | length')" 2
}

check_library() {
    choose Restarts
    restart_often nodefaults,alloc,sample alloc,sample=1000,sample-real
    restart_often alloc,callspec=program,heapshot=ondemand alloc,calls,heapshot,rotate=1G
    has_calls 'Restarts:Pack (int)' 1
    run profiled output=launch.log,callspec=program "${program[@]}" 1 callspec=all
    exits_saying "another callspec" 1 "the option 'callspec' cannot change after the launch"
}
on_mono_and_newest_dotnet check_library

done_testing
