#!/usr/bin/env bash
# What the commands say when they have nothing to show: never to turn on an option that was on, and never that a log lacks what a filter hides.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
golden=$SOURCE_DIR/tests/golden

# section LOG SECTION [OPTION...]: the line that explains why it is empty.
section() {
    logprof report --section="$2" "${@:3}" "$1" | grep -E 'nothing to show|^Still open'
}

label="a released log"
stub=$golden/v1-stub-aarch64.logprof
like "a filter is blamed for what it hides" "$(section "$stub" alloc --name=NoSuchName)" "; the filter keeps none$"
like "so is a time range" "$(section "$stub" exceptions --time=100-101)" "; the filter keeps none$"
like "an option that was off is advised" "$(section "$golden/v1-handlers-x86_64.logprof" jit)" "; the option jit records this$"
like "one that was on by default is not" "$(section "$golden/v1-roots-x86_64.logprof" locks)" "; the option monitor was on, and recorded none$"
like "gc is not advised for Mono's pinned heap" "$(section "$stub" pinned)" "; Mono has no such thing$"
run logprof export --format=folded --name=NoSuchName "$stub"
exits_saying "an export that a filter empties" 1 "no stacks to export; the filter keeps none$"
run logprof export --format=folded --kind=calls --name=NoSuchName "$stub"
exits_saying "a kind that a filter empties" 0 "of the kind calls; the filter keeps none"
run logprof diff --kind=calls --name=NoSuchName "$stub" "$stub"
exits_saying "a diff that a filter empties" 1 "of the kind calls; the filter keeps none"

own_share() {
    logprof report --section=cpu "$@" "$stub" | grep -o 'own recording took [0-9.]*%'
}
like "logprof's own share is stated" "$(own_share)" "took [1-9]"
is "--managed states the same" "$(own_share --managed)" "$(own_share)"
load "$stub"
own_ns=$(weight cpu 'libmono-profiler-logprof\.so')
load "$stub" --managed
is "its JSON has the time of the stacks that lead through the recorder" "$(query .recorder_ns)" "$own_ns"

# record_calm LOG OPTIONS: a run in which next to nothing happens.
record_calm() {
    run profiled "output=$1,$2" "${program[@]}"
    exits "the program" 0
}

check_advice() {
    choose Calm
    record_calm on.log nosample,alloc-sample=1G,heapshot=1h
    like "monitor is not advised when it was on" "$(section on.log locks)" "monitor was on, and recorded none$"
    like "the time of heap shots is not advised when one was given" "$(section on.log heapshots)" "shorter time than heapshot=3600000ms$"
    like "calls that were not recorded are not denied" "$(section on.log open)" ": no wait for a lock; calls were not recorded$"
    [ "$runtime" = mono ] || like "an option that .NET refuses is not advised" "$(section on.log handles)" "cannot be recorded on .NET$"

    record_calm paused.log control,paused,callspec=program
    like "a pause is blamed for what it left out" "$(section paused.log calls)" "calls was on, but its recording was stopped throughout$"
    load paused.log
    is "and the callspec is not" "$(query '[.notes[] | select(contains("callspec"))]')" "[]"
    run logprof heap paused.log
    exits_saying "control is not advised when it was on" 1 "has no heap shot; none was asked for"

    record_calm off.log nodefaults
    like "monitor is advised when it was off" "$(section off.log locks)" "; the option monitor records this$"
    run logprof diff --kind=lock --fail-over=5 on.log off.log
    exits_saying "a kind that was not recorded is no pass" 1 "off.log has no data of the kind lock; the option monitor records this"

    record_calm shot.log nodefaults,heapshot-on-shutdown
    like "a heap shot without origins advises only what was off" "$(logprof heap --why=Keepsake shot.log)" "record with alloc too\.$"
}
if has_part recorder; then
    on_mono_and_newest_dotnet check_advice
fi

done_testing
