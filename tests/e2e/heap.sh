#!/usr/bin/env bash
# Heap shots and `logprof heap`, and the options for moves, roots, handles, finalizers and counters.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

pages='[.heapshots[].classes[] | select(.class == "Page") | .count]'
chain="static Theme.Changed -> Action.delegates -> Delegate[] -> Action.m_target -> Page"

profile EventLeak heapshot,alloc
ran_unharmed "subscribers 6000"
is "Page grows by 2000 a round" "$(query "$pages | map(select(. % 2000 == 0)) | unique")" "[2000,4000,6000]"
first=$(query "$pages | index(2000) + 1")
is "the path to Page names its fields" "$(heap --why=Page '.paths[].path')" "$chain"
is "that path holds every Page" "$(heap --why=Page '.paths[].count')" 6000
is "that path has their bytes" "$(heap --why=Page '.paths[].bytes')" 144000
is "Pages have the stack that allocated them" "$(heap --why=Page '.allocated_by[0].stacks[].frames[0]')" "EventLeak:Browse ()"
is "that stack allocated every Page" "$(heap --why=Page '.allocated_by[0].stacks[].count')" 6000
between "Toast does not leak" "$(query '[.heapshots[-1].classes[] | select(.class == "Toast").count] | add // 0')" 0 5
is "a Page retains its pixels" "$(heap '.classes[] | select(.class == "Page") | .retained_bytes')" $((6000 * (24 + 1032)))
like "the event is the largest holder" "$(heap '.holders[0].path')" "^static Theme.Changed -> Action.delegates -> Delegate"
growth=("--diff=$first,last" --why=Page)
is "--diff tells how much a class grew" "$(heap "${growth[@]}" '.classes[0].count_change')" 4000
is "--diff tells which path holds the growth" "$(heap "${growth[@]}" '.paths[0].path')" "$chain"
is "--diff tells how much that path grew" "$(heap "${growth[@]}" '.paths[0].count_change')" 4000
is "--diff tells how many of the new objects a stack allocated" "$(heap "${growth[@]}" '.allocated_by[0].count')" 4000
is "a shot gives the heaps' sizes" "$(query '(.gc | map(select(.heapshot)) | last | .heaps | add) == .heapshots[-1].bytes')" true
run logprof heap --why=' pAGE ' "$log"
exits "a class typed in another case, with spaces" 0
is "the text has its path once" "$(grep -cF "6,000  $chain" <<< "$out")" 1
run logprof heap --why=Paeg "$log"
exits_saying "a class that is not there" 1 "no 'Paeg' is alive.*nearest names there: Page,"
prints_nothing "a class that is not there"
run logprof heap --shot=99 "$log"
exits_saying "a shot that is not there" 1 "has no shot 99; choose from 1 to"

profile Roots heapshot,gcroot,gcmove,gchandle,finalization,counter 50000
ran_unharmed held
is "each kind of root is named" "$(heap --why='By*' '.paths[] | select(.steps[-1].class | endswith("]") | not) | "\(.count) \(.path)"' |
    sed -E 's/\._/./; s/thread [Mm]ain/thread main/' | sort)" "$(sort << 'END'
3 static Roots.list -> List<ByStatic>.items -> ByStatic[] -> ByStatic
1 static Roots.pair.second -> ByStructField
1 static Roots.Owner -> Holder.Item -> ByProperty
2 static Roots.map -> Dictionary<Int32,ByEntry>.entries -> Entry<Int32,ByEntry>[].value -> ByEntry
1 thread-static Locals.mine of thread keeper -> ByThreadStatic
1 thread-static Locals.mine of thread main -> ByThreadStatic
1 thread-static Crowd.late.second of thread main -> ByLateSlot
1 stack of thread keeper -> ByStack
4 normal GC handle -> ByHandle
5 finalizer queue -> ByFinalizer
1 static Roots.key -> Key as a key in ConditionalWeakTable<Key,Object> at static Roots.table -> ByTable
END
)"
is "a pinned handle is named as a root" "$(heap --why='Pinned[]' '.paths[].path')" "pinned GC handle -> Pinned[]"
is "a linked list is one step of a path" "$(heap --why=Link '.paths[].path')" "static Roots.head -> Link.next (list of 50,000) -> Link"
is "that path holds every Link" "$(heap --why=Link '.paths[].count')" 50000
is "--top=1 leaves out no kind of root" \
    "$(logprof heap --why='By*' --top=1 "$log" | sed '/^Other kinds/,$d' | grep -cE '[0-9]  (static|thread-static|stack of|normal GC|finalizer queue) ')" 5
is "every root, class and field on a path has a name" \
    "$(heap --why='*' '[.paths[] | .root.name, (.steps[] | .class, .field)] | map(select(test("[?+]|unknown")))')" "[]"
is "handles that were never freed are listed with the stack that made them" \
    "$(query '.handles[] | .type as $type | .never_freed[] | select(.class | test("^(ByHandle|Pinned|System.Coll)")) |
        "\($type) \(.class) \(.count) \(.stacks[0].frames[0])"')" \
    "normal ByHandle 4 Roots:MakeHandles ()"$'\n'"pinned Pinned[] 1 Roots:MakeHandles ()"
is "the finalizers of ByFinalizer are counted" "$(row finalizers ByFinalizer .count)" 5
is "the finalizer of Blocker is counted" "$(row finalizers Blocker .count)" 1
between "moves are counted" "$(query .gc_summary.moves)" 50000 110000
at_least "static roots are counted" "$(query .gc_summary.roots.static)" 9
at_least "handles are counted as roots" "$(query .gc_summary.roots.handle)" 5
is "a counter follows the major collections, of which each has a shot" \
    "$(query '.counters[] | select(.name == "Major GC collections") | .values[-1].value')" "$(query '.heapshots | length')"
is "p50 is the median pause" "$(query .gc_summary.p50_ns)" "$(query '.gc | map(.pause_ns) | sort | .[(length - 1) / 2 | floor]')"
is "p99 of so few is the longest pause" "$(query .gc_summary.p99_ns)" "$(query '.gc | map(.pause_ns) | max')"
like "the text report has a section for each option" "$(logprof report "$log")" \
    "median.*Pauses took.*The longest.*By heap.*moved.*Roots.*Heap shots.*never freed.*Finalizers.*Counters"

mapfile -t chunks < <(LC_ALL=C grep -obUaP '\xC1LPC' "$log" | LC_ALL=C cut -d : -f 1)
for offset in "${chunks[@]}"; do # the chunk with the most rows is within the shot
    echo "$(od -An -tu4 --endian=little -j $((offset + 28)) -N 4 "$log") $offset"
done | sort -n | tail -n 1 > largest
read -r _ offset < largest
whole_count=$(query '.heapshots[0].count')
printf XXXX | dd of="$log" bs=1 seek=$((offset + 90)) conv=notrunc status=none
run logprof heap "$log"
exits_showing "a shot with a hole" 3 "heap shot 1 is incomplete"
between "a shot with a hole has what came before the hole" "$(heap .shot.count)" 0 $((whole_count - 1))

profile Phases heapshot-on-shutdown
is "with a shot at shutdown, the log is complete" "$(query .complete)" true
is "there is one shot at shutdown" "$(query '.heapshots | length')" 1

MONO_GC_PARAMS=major=marksweep profile EventLeak heapshot=2gc
is "every second major collection has a shot" \
    "$(query '.gc[:-1] | map(select(.generation == 1) | .heapshot // false) | .[:3]')" "[true,false,true]"
is "without alloc, objects have no allocating stacks" "$(heap --why=Page .allocated_by)" "[]"

has_three_shots_of_sessions() {
    logprof report --json Service.logprof | jq -en '[input.heapshots[].classes[] | select(.class == "Session" and .count == 7)] | length >= 3'
}
profile Service heapshot=100ms < <(printf 'keep 7\nspin 500\n'; await has_three_shots_of_sessions)
at_least "the clock triggers several shots" "$(query '.heapshots | length')" 2
is "the last of them has the live objects" "$(query '.heapshots[-1].classes[] | select(.class == "Session").count')" 7
between "the shots come at about that interval" "$(query '[.heapshots[].time_ns] | [range(1; length) as $n | .[$n] - .[$n - 1]] | min')" 1e8 1e9

profile DomainReload heapshot "$(domain_count 10)"
exits "shots between unloads" 0
is "the log is complete" "$(query .complete)" true
at_least "the log has shots" "$(query '.heapshots | length')" 1
is "every class in them has a name" "$(query 'any(.heapshots[].classes[]; .class == "[unknown]")')" false

# Small has 2900 samples and the arrays 2000, so these limits are beyond five standard errors.
profile Service alloc-sample=16k < <(echo churn 2000000)
between "the bytes of small objects are estimated well" "$(row allocations Small .bytes)" 43e6 53e6
between "the count of small objects is estimated well" "$(row allocations Small .count)" 1.8e6 2.2e6
between "the bytes of objects larger than the interval are estimated well" "$(weight alloc-bytes 'Service:Churn.*;System.Byte\[\]$')" 196e6 204e6
is "the JSON marks the figures as estimates" "$(query .allocations_estimated)" true
is "the summary, a note and both tables mark the figures as estimates" "$(logprof report "$log" | grep -c -e '(estimated' -e 'are estimates')" 4
run logprof heap "$log"
exits_saying "a log without a shot" 1 "has no heap shot; record with"

done_testing
