#!/usr/bin/env bash
# On .NET: collections, the pinned object heap, heap shots and sampled allocations.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling_on_any_cpu

for server in 0 1; do
    for options in "" alloc; do
        DOTNET_gcServer=$server variant="server GC $server, options [$options]" profile_dotnet PinnedHeap "$options"
        is "the count of collections is the runtime's own" "$(query '.gc | length')" "$(jq .collections <<< "$out")"
        is "the count of full collections is the runtime's own" "$(query '.gc | map(select(.generation == 2)) | length')" "$(jq .full <<< "$out")"
        is "the promoted bytes are the runtime's own" "$(query '.gc[-1].promoted | add')" "$(jq .promoted <<< "$out")"
        for heap in loh poh; do
            is "the size of the $heap is the runtime's own" "$(query ".gc[-1].heaps.$heap")" "$(jq ".$heap" <<< "$out")"
        done
        [ $server = 1 ] || is "one collection was in the background" "$(jq .background <<< "$out")" true
        is "only the pinned arrays are counted as pinned" "$(row pinned_allocations 'Sample[]' .count)" 7
        is "the pinned arrays have their size" "$(row pinned_allocations 'Sample[]' .bytes)" 56168
        is "the pinned arrays have their stack" "$(row pinned_allocations 'Sample[]' '.stacks[].frames | any(. == "PinnedHeap:Pin ()")')" true
    done
done
for heap in loh poh; do
    is "the segments of the $heap hold what that heap has" \
        "$(query "[.segments[] | select(.heap == \"$heap\").used_bytes] | add")" "$(jq ".$heap" <<< "$out")"
done
is "pinned arrays are counted among all allocations too" "$(row allocations 'Sample[]' .count)" 12
is "the kind pinned-bytes has the pinned arrays" "$(weight pinned-bytes ';PinnedHeap:Pin \(\);.*Sample\[\]$')" 56168
like "the text report shows the pinned object heap" "$(logprof report --section=gc,pinned "$log")" "By heap.* poh .*Promoted.* poh .*The poh has [0-9]+ segment.*on the pinned object heap.*Sample\[\]"
is "the timeline has the size of the pinned object heap" "$(logprof export --format=chrome "$log" | jq '[.traceEvents[] | select(.name == "Heap bytes, poh")] | last.args[]')" \
    "$(jq .poh <<< "$out")"

profile_dotnet PinnedHeap heapshot
is "a shot counts the live pinned arrays" "$(heap '.shot.pinned_classes[] | select(.class == "Sample[]").count')" 5
is "a shot has the size of the live pinned arrays" "$(heap '.shot.pinned_classes[] | select(.class == "Sample[]").bytes')" 40120
is "a shot has the large arrays on the large object heap" "$(heap .shot.heaps.loh)" $((2 * 800024))
is "background collection stays on" "$(jq .background <<< "$out")" true

pages='[.heapshots[].classes[] | select(.class == "Page") | .count]'
for server in 0 1; do
    DOTNET_gcServer=$server variant="server GC $server" profile_dotnet EventLeak heapshot,alloc
    ran_unharmed "subscribers 6000"
    is "Page grows by 2000 a round" "$(query "$pages | unique")" "[2000,4000,6000]"
    is "the path to Page names its fields" "$(heap --why=Page '.paths[].path')" \
        "static Theme.Changed -> Action._invocationList -> Object[] -> Action._target -> Page"
    is "that path holds every Page" "$(heap --why=Page '.paths[].count')" 6000
    is "Pages have the stack that allocated them" "$(heap --why=Page '.allocated_by[].stacks[].frames[0]')" "EventLeak:Browse ()"
    is "that stack allocated every Page" "$(heap --why=Page '.allocated_by[].stacks[].count')" 6000
    is "a Page retains its pixels" "$(heap '.classes[] | select(.class == "Page") | .retained_bytes')" $((6000 * (24 + 1024)))
done

profile_dotnet Roots heapshot 50000
ran_unharmed held
is "each kind of root is named" "$(heap --why='By*' '.paths[] | select(.steps[-1].class | endswith("]") | not) | "\(.count) \(.path)"' |
    sed 's/in Roots:Main \[lambda .* -> /in keeper -> /' | sort)" "$(sort << 'END'
3 static Roots.list -> List<ByStatic>._items -> ByStatic[] -> ByStatic
1 static Roots.pair -> Pair.second -> ByStructField
1 static Roots.Owner -> Holder.Item -> ByProperty
2 static Roots.map -> Dictionary<Int32,ByEntry>._entries -> Entry<Int32,ByEntry>[].value -> ByEntry
1 thread-static Locals.mine of thread keeper -> ByThreadStatic
1 thread-static Locals.mine of thread main -> ByThreadStatic
1 thread-static Crowd.late of thread main -> Pair.second -> ByLateSlot
1 a stack, in keeper -> ByStack
4 normal GC handle -> ByHandle
5 finalizer queue -> ByFinalizer
1 static Roots.key -> Key as a key in ConditionalWeakTable<Key,Object> at static Roots.table -> ByTable
END
)"
is "a pinned handle is named as a root" "$(heap --why='Pinned[]' '.paths[].path')" "pinned GC handle -> Pinned[]"
is "a linked list is one step of a path" "$(heap --why=Link '.paths[].path')" "static Roots.head -> Link.next (list of 50,000) -> Link"
is "that path holds every Link" "$(heap --why=Link '.paths[].count')" 50000
is "every root, class and field on a path has a name" \
    "$(heap --why='*' '[.paths[] | .root.name, (.steps[] | .class, .field)] | map(select(test("[?+]|unknown")))')" "[]"

profile_dotnet CoreShapes heapshot
ran_unharmed "unloaded 5"
is "a path leads through a dependent handle" "$(heap --why=Shadow '.paths[].path')" "static CoreShapes.key -> Key.(dependent handle) -> Shadow"
is "a static field of a collectible class is held by its loader" "$(heap --shot=1 --why=Widget '.paths[].path')" \
    "normal GC handle -> LoaderAllocator.m_slots -> Object[] -> Object[] as static Shelf.Last -> Widget"

TEST_TIMEOUT=50 profile_dotnet Service heapshot-on-shutdown < <(echo keep 7)
is "with a shot at shutdown, the log is complete" "$(query .complete)" true
is "one shot at shutdown has the live objects" "$(query '.heapshots[].classes[] | select(.class == "Session").count')" 7

# The runtime samples at 128k, and the module at 16k. The limits are beyond five standard errors.
for interval in 128k:16000000 16k:2000000; do
    count=${interval#*:}
    variant=${interval%:*} profile_dotnet Service "alloc-sample=${interval%:*}" < <(echo churn "$count")
    between "the count of small objects is estimated well" "$(query "$(row allocations Small .count) / $count")" 0.9 1.1
    between "the bytes of larger objects are estimated well" "$(query "$(weight alloc-bytes 'Service:Churn.*;System.Byte\[\]$') / $count / 100")" 0.96 1.04
done

done_testing
