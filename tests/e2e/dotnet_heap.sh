#!/usr/bin/env bash
# On .NET: collections, the pinned object heap, heap shots and sampled allocations.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling

for server in 0 1; do
    for options in "" alloc; do
        DOTNET_gcServer=$server variant="server GC $server, options [$options]" profile_dotnet PinnedHeap "$options"
        is "collections, sizes and promoted bytes are the runtime's own" "$(query '.gc | {collections: length,
            full: map(select(.generation == 2)) | length, promoted: (last.promoted | add),
            loh: last.heaps.loh, poh: last.heaps.poh}')" "$(jq -c 'del(.background)' <<< "$out")"
        [ $server = 1 ] || is "one of them was in the background" "$(jq .background <<< "$out")" true
        is "pinned arrays, and no others, with their stack" \
            "$(query '.pinned_allocations[] | select(.class == "Sample[]") | [.count, .bytes, (.stacks[].frames | index("PinnedHeap:Pin ()") != null)]')" \
            "[7,56168,true]"
    done
done
is "segments hold what their heap has" "$(query '[("loh", "poh") as $heap | [.segments[] | select(.heap == $heap).used_bytes] | add]')" \
    "$(jq -c '[.loh, .poh]' <<< "$out")"
is "they are counted among all allocations too" "$(row allocations 'Sample[]' .count)" 12
is "the kind pinned-bytes" "$(weight pinned-bytes ';PinnedHeap:Pin \(\);.*Sample\[\]$')" 56168
like "the text report" "$(logprof report "$log")" "By heap.* poh .*Promoted.* poh .*The poh has [0-9]+ segment.*on the pinned object heap.*Sample\[\]"
is "the timeline" "$(logprof export --format=chrome "$log" | jq '[.traceEvents[] | select(.name == "Heap bytes, poh")] | last.args[]')" \
    "$(jq .poh <<< "$out")"

profile_dotnet PinnedHeap heapshot
is "a shot has the pinned ones on their heap" "$(heap '.shot.pinned_classes[] | select(.class == "Sample[]") | [.count, .bytes]')" "[5,40120]"
is "and the large ones on theirs" "$(heap .shot.heaps.loh)" $((2 * 800024))
is "background collection stays on" "$(jq .background <<< "$out")" true

pages='[.heapshots[].classes[] | select(.class == "Page") | .count]'
for server in 0 1; do
    DOTNET_gcServer=$server variant="server GC $server" profile_dotnet EventLeak heapshot,alloc
    ran_unharmed "subscribers 6000"
    is "Page grows by 2000 a round" "$(query "$pages | unique")" "[2000,4000,6000]"
    is "the chain, with its fields" "$(heap --why=Page '.paths[] | "\(.count) \(.path)"')" \
        "6000 static Theme.Changed -> Action._invocationList -> Object[] -> Action._target -> Page"
    is "its allocating stack" "$(heap --why=Page '.allocated_by[].stacks[] | [.count, .frames[0]]')" '[6000,"EventLeak:Browse ()"]'
    is "a Page retains its pixels" "$(heap '.classes[] | select(.class == "Page") | .retained_bytes')" $((6000 * (24 + 1024)))
done

profile_dotnet Roots heapshot 50000
ran_unharmed held
is "each kind of root" "$(heap --why='By*' '.paths[] | select(.steps[-1].class | endswith("]") | not) | "\(.count) \(.path)"' |
    sed 's/in Roots.*<Main>.* -> /in keeper -> /' | sort)" "$(sort << 'END'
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
is "a pinned handle" "$(heap --why='Pinned[]' '.paths[].path')" "pinned GC handle -> Pinned[]"
is "a list is one step" "$(heap --why=Link '.paths[] | "\(.count) \(.path)"')" "50000 static Roots.head -> Link.next (list of 50,000) -> Link"
is "every object has a class, and every reference a field" \
    "$(heap --why='*' '[.paths[] | .root.name, (.steps[] | .class, .field)] | map(select(test("[?+]|unknown")))')" "[]"

profile_dotnet CoreShapes heapshot
ran_unharmed "unloaded 5"
is "a dependent handle" "$(heap --why=Shadow '.paths[].path')" "static CoreShapes.key -> Key.(dependent handle) -> Shadow"
is "a static field of a collectible class" "$(heap --shot=1 --why=Widget '.paths[].path')" "static Shelf.Last -> Widget"

TEST_TIMEOUT=50 profile_dotnet Service heapshot-on-shutdown < <(echo keep 7)
is "one shot at shutdown" "$(query '[.complete, (.heapshots[].classes[] | select(.class == "Session") | .count)]')" "[true,7]"

# The runtime samples at 128k, and the module at 16k. The limits are beyond five standard errors.
for interval in 128k:16000000 16k:2000000; do
    count=${interval#*:}
    variant=${interval%:*} profile_dotnet Service "alloc-sample=${interval%:*}" < <(echo churn "$count")
    between "sampled small objects" "$(query "$(row allocations Small .count) / $count")" 0.9 1.1
    between "larger ones" "$(query "$(weight alloc-bytes 'Service:Churn.*;System.Byte\[\]$') / $count / 100")" 0.96 1.04
done

done_testing
