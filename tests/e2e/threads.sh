#!/usr/bin/env bash
# Foreign threads, unloads beside running threads and full tables, under both ways of suspending.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

for variant in hybrid preemptive; do
    export MONO_THREADS_SUSPEND=$variant

    profile NativeThreads alloc,calls
    ran_unharmed "guests 1000"
    is "a native thread's objects have their stack" "$(weight alloc-count ';NativeThreads:Visit \(intptr\);Guest$')" 1000
    has_calls 'NativeThreads:Visit (intptr)' 20
    is "each call is on a thread of its own" "$(logprof dump "$log" | awk '/ enter .*:Visit / { print $2 }' | sort -u | wc -l)" 20

    profile Handlers alloc,calls
    ran_unharmed "rounds 1200"
    is "the objects of each handler are counted" "$(query '[.allocations[] | select(.class | startswith("In")) | "\(.class)=\(.count)"] | sort | join(" ")')" \
        "InAlloca=2400 InBigFrame=1200 InCatch=1200 InFilter=1200 InFinally=7200 InGuest=500 InHost=5"
    has_calls 'Handlers:Round (int)' 1200
    has_calls 'Handlers:Nest (int,bool)' 7200
    is "open calls outlast the unloads" "$(weight calls ':Work \(\);Handlers:Round ')" "$(weight calls 'Handlers:Round ')"
    is "stacks lead through frames of varying size" "$(weight alloc-count ':AllocaLower \(int\);Handlers:Alloca \(int\);InAlloca$')" 1200

    # The sampler attaches to Mono once, so each start is one chance of meeting a collection.
    label="Races ($variant)"
    for start in $(seq "$([ "$EMULATOR" ] && echo 1 || echo 8)"); do
        TEST_TIMEOUT=30 run mono --profile=logprof:output=collect.logprof "$programs/Races.exe" collect
        exits_printing "start $start amid collections" 0 "done"
    done
    ! is_quick_emulation || break
done
variant=

profile Races alloc domain
ran_unharmed "done"
is "a method that another thread has only just compiled has its name" "$(weight alloc-count ';Racer:Run \(\);Runner[^;]*:Win \(\);Prize$')" 600

profile Races alloc pool
ran_unharmed "done"
is "the thread pool's objects have their stacks" "$(weight alloc-count ':PerformWaitCallback .*;Races:Work \(object\);Prize$')" 100000
if [ "$ARCH" != generic ]; then
    between "those stacks come from our unwinder" "$(query .stack_fallbacks)" 0 100
    between "the thread pool's stacks are whole in samples" "$(share cpu '^[^[].*;Races:Work ' ';Races:Work ')" 0.9 1
fi

profile ManyStacks alloc,calls
ran_unharmed "tips 524288"
has_calls 'ManyStacks:Left (int)' 524286
has_calls 'ManyStacks:Right (int)' 524286
is "every stack has its object" \
    "$(folded alloc-count | grep -cE ':Grow \(\)(;ManyStacks:(Left|Right) \(int\)){18};Tip 1$')" 524288
load "$log" --name=Grow
is "all calls stay beneath Grow" "$(row calls 'ManyStacks:Left (int)' .calls)" 524286

label="a thread that is sampled before its first event"
provide emitter "$BUILD_DIR/tests/helpers/emitter"
run emitter nodefaults,sample,output=late.log late
load late.log
latecomer='.threads | group_by(.tid) | map(select(any(.name == "latecomer"))) | add'
is "it is listed once" "$(query "$latecomer | length")" 1
at_least "it has those samples" "$(query "$latecomer | .[0].cpu_ns")" 1

done_testing
