#!/usr/bin/env bash
# With the default options, each collection has its reason, and the stack of the thread that triggered it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"

label="a released log"
load "$SOURCE_DIR/tests/golden/v1-roots-x86_64.logprof"
is "its collections have no reason" "$(query '[.gc[] | has("reason")] | unique')" "[false]"
is "they are all counted as unknown" "$(query '[.gc_triggers[] | .reason, .count]')" "$(query '["unknown", (.gc | length)]')"
is "the report names no reason or trigger" "$(logprof report --section=gc "$log" | grep -cE 'Reasons|triggered')" 0
label=

if ! has_part recorder || [ "$ARCH" = generic ]; then
    skip "the triggers of collections" "they need the recorder, and a back end for this CPU"
    done_testing
    exit
fi

# triggered REASON METHOD KEY: the sum of KEY over the stacks that have that reason and method.
triggered() {
    query --arg reason "$1" --arg method "CollectionCauses:$2 ()" \
        "[.gc_triggers[] | select(.reason == \$reason) | .stacks[] | select(.frames | index(\$method)).$3] | add"
}

# said METHOD COLUMN: what the program printed of it.
said() {
    awk -v method="$1" -v column="$2" '$1 == method { print $column }' <<< "$out"
}

# record OPTIONS
record() {
    rm -f causes.log
    run profiled "output=causes.log,$1" "${program[@]}"
    load causes.log --stacks=100
    exits "the program" 0
    log_is_whole "the recording"
}

# triggers_its_collections REASON METHOD: the program counts all collections during the method. One of them may be triggered by a
# thread of the runtime, or share a pause with another.
triggers_its_collections() {
    between "$1 triggers the collections of $2" "$(triggered "$1" "$2" count)" $(($(said "$2" 2) - 1)) "$(said "$2" 2)"
}

has_small_and_induced() {
    triggers_its_collections allocation Small
    is "Ask induces its own" "$(triggered induced Ask count)" 7
    is "no other collection is induced" "$(query '[.gc[] | select(.reason == "induced")] | length')" 7
    is "the triggers have all the pauses" "$(query '[.gc_triggers[].pause_ns] | add')" "$(query .gc_summary.paused_ns)"
}

# A collection's bytes are those since the one before, so a method's differ from its own by up to one collection at each end.
has_large_and_bytes() {
    is "each collection has a reason" "$(query '[.gc[] | has("reason")] | unique')" "[true]"
    triggers_its_collections "large allocation" Large
    between "the bytes of Small are the runtime's" "$(jq -n "$(triggered allocation Small allocated_bytes) / $(said Small 3)")" 0.9 1.1
    between "the bytes of Large are the runtime's" "$(jq -n "$(triggered "large allocation" Large allocated_bytes) / $(said Large 3)")" 0.8 1.2
}

check_causes() {
    choose CollectionCauses
    DOTNET_gcConcurrent=0 DOTNET_GCgen0size=400000 record ""
    has_small_and_induced
    like "the gc section names the method that induces collections" "$(logprof report --section=gc "$log")" \
        " 7  CollectionCauses:Ask[^,]*, induced"
    like "the default report counts them" "$(logprof report "$log")" "Reasons: allocation [0-9]+, .*induced 7"
    if [ "$runtime" = mono ]; then
        # One pause may have a minor and a major collection.
        between "allocation triggers the collections of Large" "$(triggered allocation Large count)" 5 "$(said Large 2)"
        is "the collection at its exit has another reason" "$(query '.gc[-1].reason')" other
        is "no bytes are stated" "$(query '[.gc[], .gc_triggers[] | has("allocated_bytes")] | unique')" "[false]"
    else
        has_large_and_bytes
        label="$label, server GC"
        DOTNET_gcServer=1 DOTNET_gcConcurrent=0 DOTNET_GCgen0size=400000 record ""
        has_small_and_induced
        has_large_and_bytes
    fi
    ! is_quick_emulation || return 0

    label="${label%,*}, with a heap shot"
    DOTNET_gcConcurrent=0 DOTNET_GCgen0size=400000 record sample,gc,heapshot-on-shutdown
    is "the recorder's collection is not the program's" "$(query '[.gc[] | select(.heapshot).reason]')" '["heap shot"]'
}
on_each_runtime check_causes

done_testing
