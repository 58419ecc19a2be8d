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
is "the chain, with its fields" "$(heap --why=Page '.paths[] | "\(.count) \(.bytes) \(.path)"')" "6000 144000 $chain"
is "its allocating stack" "$(heap --why=Page '.allocated_by[0].stacks[] | [.count, .frames[0]]')" '[6000,"EventLeak:Browse ()"]'
between "no leak of Toast" "$(heap --why=Toast '[.paths[].count] | add // 0')" 0 5
is "a Page retains its pixels" "$(heap '.classes[] | select(.class == "Page") | .retained_bytes')" $((6000 * (24 + 1032)))
like "the largest holder" "$(heap '.holders[0].path')" "^static Theme.Changed -> Action.delegates -> Delegate"
is "what grew, who holds it and who made it" \
    "$(heap "--diff=$first,last" --why=Page '[.classes[0].count_change, (.paths[0] | .count_change, .path), .allocated_by[0].count]')" \
    "[4000,4000,\"$chain\",4000]"
is "a shot gives the heaps' sizes" "$(query '(.gc | map(select(.heapshot)) | last | .heaps | add) == .heapshots[-1].bytes')" true
run logprof heap --why=' pAGE ' "$log"
is "the text answer, however the class is typed" "$status $(grep -cF "6,000  $chain" <<< "$out")" "0 1"
run logprof heap --why=Paeg "$log"
like "a class that is not there" "$status [$out] $err" "^1 \[\] .*no 'Paeg' is alive.*nearest names there: Page,"
run logprof heap --shot=99 "$log"
like "a shot that is not there" "$status $err" "^1 .*has no shot 99; choose from 1 to"

profile Roots heapshot,gcroot,gcmove,gchandle,finalization,counter 50000
ran_unharmed held
is "each kind of root" "$(heap --why='By*' '.paths[] | select(.steps[-1].class | endswith("]") | not) | "\(.count) \(.path)"' |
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
is "a pinned handle" "$(heap --why='Pinned[]' '.paths[].path')" "pinned GC handle -> Pinned[]"
is "a list is one step" "$(heap --why=Link '.paths[] | "\(.count) \(.path)"')" "50000 static Roots.head -> Link.next (list of 50,000) -> Link"
is "one row still leaves out no kind of root" \
    "$(logprof heap --why='By*' --top=1 "$log" | sed '/^Other kinds/,$d' | grep -cE '[0-9]  (static|thread-static|stack of|normal GC|finalizer queue) ')" 5
is "every object has a class, and every reference a field" \
    "$(heap --why='*' '[.paths[] | .root.name, (.steps[] | .class, .field)] | map(select(test("[?+]|unknown")))')" "[]"
is "handles never freed, by the stack that made them" \
    "$(query '.handles[] | .type as $type | .never_freed[] | select(.class | test("^(ByHandle|Pinned|System.Coll)")) |
        "\($type) \(.class) \(.count) \(.stacks[0].frames[0])"')" \
    "normal ByHandle 4 Roots:MakeHandles ()"$'\n'"pinned Pinned[] 1 Roots:MakeHandles ()"
is "finalizers by class" "$(row finalizers ByFinalizer .count) $(row finalizers Blocker .count)" "5 1"
between "moves" "$(query .gc_summary.moves)" 50000 110000
is "roots by kind" "$(query '.gc_summary.roots | [.static > 8, .handle >= 5]')" "[true,true]"
is "a counter follows the major collections, of which each has a shot" \
    "$(query '.counters[] | select(.name == "Major GC collections") | .values[-1].value')" "$(query '.heapshots | length')"
is "percentiles are of the pauses" "$(query '(.gc | map(.pause_ns) | sort) as $all |
    [.gc_summary.p50_ns, .gc_summary.p99_ns] == [$all[($all | length - 1) / 2 | floor], $all[-1]]')" true
like "the text report has each" "$(logprof report "$log")" \
    "median.*Pauses took.*The longest.*By heap.*moved.*Roots.*Heap shots.*never freed.*Finalizers.*Counters"

mapfile -t chunks < <(LC_ALL=C grep -obUaP '\xC1LPC' "$log" | LC_ALL=C cut -d : -f 1)
for offset in "${chunks[@]}"; do # the chunk with the most rows is within the shot
    echo "$(od -An -tu4 --endian=little -j $((offset + 28)) -N 4 "$log") $offset"
done | sort -n | tail -n 1 > largest
read -r _ offset < largest
whole_count=$(query '.heapshots[0].count')
printf XXXX | dd of="$log" bs=1 seek=$((offset + 90)) conv=notrunc status=none
run logprof heap "$log"
like "a shot with a hole is marked" "$status $out" "^3 .*heap shot 1 is incomplete"
between "and has what came before it" "$(heap .shot.count)" 0 $((whole_count - 1))

profile Phases heapshot-on-shutdown
is "one shot at shutdown" "$(query '[.complete, (.heapshots | length)]')" "[true,1]"

MONO_GC_PARAMS=major=marksweep profile EventLeak heapshot=2gc
is "a shot at every second major collection" \
    "$(query '.gc[:-1] | map(select(.generation == 1) | .heapshot // false) | .[:3]')" "[true,false,true]"
is "and no origins without alloc" "$(heap --why=Page .allocated_by)" "[]"

has_three_shots_of_sessions() {
    logprof report --json Service.logprof | jq -en '[input.heapshots[].classes[] | select(.class == "Session" and .count == 7)] | length >= 3'
}
profile Service heapshot=100ms < <(printf 'keep 7\nspin 500\n'; await has_three_shots_of_sessions)
is "shots by the clock" "$(query '[(.heapshots | length > 1), (.heapshots[-1].classes[] | select(.class == "Session") | .count)]')" "[true,7]"
between "at about that interval" "$(query '[.heapshots[].time_ns] | [range(1; length) as $n | .[$n] - .[$n - 1]] | min')" 1e8 1e9

profile DomainReload heapshot "$(domains 10)"
is "shots between unloads" "$status $(query '[.complete, (.heapshots | length > 0), ([.heapshots[].classes[].class] | index("[unknown]"))]')" "0 [true,true,null]"

# Small has 2900 samples and the arrays 2000, so these limits are beyond five standard errors.
profile Service alloc-sample=16k < <(echo churn 2000000)
between "sampled small objects" "$(row allocations Small .bytes)" 43e6 53e6
between "their count" "$(row allocations Small .count)" 1.8e6 2.2e6
between "objects larger than the interval" "$(weight alloc-bytes 'Service:Churn.*;System.Byte\[\]$')" 196e6 204e6
is "are marked as estimates" "$(query .allocations_estimated) $(logprof report "$log" | grep -c -e '(estimated' -e 'are estimates')" "true 3"
run logprof heap "$log"
like "a log without a shot" "$status $err" "^1 .*has no heap shot; record with"

done_testing
