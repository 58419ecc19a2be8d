#!/usr/bin/env bash
# Each program gives the figures in its header.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/async_names.sh
. "$SOURCE_DIR/tests/lib/async_names.sh"
decode_quickly
need_mono

profile AllocSites alloc
ran_unharmed "done"
has_objects Leaf 1000000 32000000
is "Parse allocates nine in ten Leafs" "$(weight alloc-count ';AllocSites:Main \(\);AllocSites:Parse \(\);Leaf$')" 900000
is "Render allocates the other Leafs" "$(weight alloc-count ';AllocSites:Render \(\);Leaf$')" 100000
is "one site is one stack" "$(folded alloc-count | grep -c ';Leaf ')" 2
has_objects Point 50000 1200000
is "every Point is boxed in Box" "$(weight alloc-count ';AllocSites:Box \(\);Point$')" 50000
has_objects 'Point[]' 20 16000640
is "every Point[] is allocated in Tables" "$(weight alloc-bytes ';AllocSites:Tables \(\);Point\[\]$')" 16000640

profile AsyncNames alloc,calls
ran_unharmed "fetched 100"
has_async_names

profile CpuSplit calls
ran_unharmed "done 188286268"
has_calls 'CpuSplit:Hot (uint,int)' 50
has_calls 'CpuSplit:Cold (uint,int)' 50
is "Hot and Cold are called only from Main" "$(folded calls | grep -E 'CpuSplit:(Hot|Cold)' | cut -d ' ' -f 1-3 | sort | xargs)" \
    "CpuSplit:Main ();CpuSplit:Cold (uint,int) CpuSplit:Main ();CpuSplit:Hot (uint,int)"
is "idle threads are listed" "$(query '[.threads[].name | select(startswith("idle-"))] | length')" 8

profile DeepThrow alloc,calls
ran_unharmed "caught 50"
has_calls 'DeepThrow:Descend (int)' 100000
has_calls 'DeepThrow:Attempt ()' 50
has_calls 'DeepThrow:After ()' 50
is "exceptions are counted" "$(row exceptions BottomException .count)" 50
is "each is thrown in Descend, on a stack that is marked as cut" \
    "$(weight exception '^\[stack cut\];.*;DeepThrow:Descend \(int\);BottomException$')" 50
is "a cut stack keeps 512 frames" "$(folded exception | grep Bottom | grep -o Descend | wc -l)" 512
like "the report says that stacks were cut" "$(query .notes)" "stacks lack their outer frames"
is "After is only beneath Main" "$(folded calls | grep -o '^.*DeepThrow:After ()' | sort -u)" "DeepThrow:Main ();DeepThrow:After ()"
has_objects Marker 50
is "every Marker has its stack" "$(weight alloc-count ';DeepThrow:Main \(\);DeepThrow:After \(\);Marker$')" 50
between "recursion counts once" \
    "$(query "$(of_method calls 'DeepThrow:Descend (int)' total_ns) / $(of_method calls 'DeepThrow:Main ()' total_ns)")" 0.001 1

profile DomainReload alloc,calls
ran_unharmed "widgets 10000"
is "the unloaded domains are listed" "$(query '[.domains[] | select(.unload_ns) | .name] | join(" ")')" "$(echo plugin-{0..9})"
has_calls 'Plugin:Run ()' 10
has_objects Widget 10000
is "unloaded code keeps its name" "$(weight alloc-count ';Plugin:Run \(\);Widget$')" 10000

# each_method_has LIST SELECTION METHODS KEY VALUE: the jq filter SELECTION keeps so many rows of that list, and all have that value.
each_method_has() {
    is "the list $1 has all $3 of the generated methods" "$(query ".$1 | map($2) | length")" "$3"
    is "each of them has $4 = $5" "$(query ".$1 | map($2 | .$4) | unique")" "[$5]"
}

profile DynamicChurn alloc,calls
ran_unharmed "verdicts 20000"
rules='select(.method | test("^\\(wrapper dynamic-method\\) \\w+:rule_[0-9]+ \\(\\)$"))'
each_method_has jit "$rules" 2000 compilations 1
each_method_has calls "$rules" 2000 calls 10
is "each dynamic method allocates ten Verdicts" "$(folded alloc-count | grep -o 'rule_[0-9]* ();Verdict 10$' | sort -u | wc -l)" 2000
has_objects Verdict 20000

profile EventLeak alloc
ran_unharmed "subscribers 6000"
has_objects Page 6000
has_objects Toast 6000
is "the constructor of Page allocates its pixels" "$(weight alloc-bytes ';Page:\.ctor \(\);System\.Byte\[\]$')" $((6000 * 1032))

profile LockConvoy "" waited
ran_unharmed "contended 20"
is "waits for Ledger are counted" "$(row locks Ledger .contentions)" 20
between "the time waited is what the program measures" "$(row locks Ledger .wait_ns)" 1e9 "$(jq '. * 1.01' waited)"
is "Scratch, which is never contended, is not listed" "$(row locks Scratch .contentions)" ""
is "all waits are in Read" "$(weight lock ';LockConvoy:Reader \(\);LockConvoy:Read \(\);(.*;)?Ledger$')" "$(row locks Ledger .wait_ns)"
load "$log" --thread=reader
is "all waits are on the thread reader" "$(row locks Ledger .contentions)" 20

profile SearchCallback alloc,calls
ran_unharmed "matches tried 5000"
has_calls 'SearchCallback:Find (int,int[])' 50
is "a callback from native code counts once for each call" "$(query '[.calls[] | select(.method | contains("SearchCallback:Match")) | .calls]')" "[5000]"
is "Match is beneath Find" "$(weight calls ':Find .*:Match ')" "$(weight calls ':Match ')"
is "stacks lead through native code" "$(weight alloc-count ':Find \(.*:lfind .*;SearchCallback:Match \(int&,int&\);Visit$')" 5000

profile SlowStart calls
ran_unharmed "stages 300"
stages='select(.method | test("^Stage`1<.*>:Run \\(\\)$"))'
each_method_has jit "$stages | select(.compile_ns > 0 and .code_bytes > 0)" 300 compilations 1
each_method_has calls "$stages" 300 calls 1
is "the constructor runs once" "$(row calls 'Settings:.cctor ()' .calls)" 1
between "its sleep is wall time" "$(row calls 'Settings:.cctor ()' .total_ns)" 3e8 1e12

for ending in return:0 exit:7 throw:1; do
    variant=${ending%:*} profile SuddenEnd alloc,calls "${ending%:*}"
    if [ "$ending" = throw:1 ]; then
        like "the runtime reports the exception" "$err" "out of stock"
        is "the log has the exception" "$(weight exception ':Main .*;System.InvalidOperationException$')" 1
        err=$(grep logprof <<< "$err")
    fi
    ran_unharmed "orders 5000" "${ending#*:}"
    has_objects Order 5000
    is "every Order has its stack" "$(weight alloc-count ':TakeOrders \(\);Order$')" 5000
    has_calls 'SuddenEnd:TakeOrders ()' 1
done

profile ThreadChurn alloc,calls
ran_unharmed "tickets 125000"
names='[.threads[].name | select(test("^(crowd|brief)-"))]'
is "every named thread is listed" "$(query "$names | length")" 1250
is "no two of them have one name" "$(query "$names | unique | length")" 1250
has_calls 'ThreadChurn:Work ()' 1250
has_objects Ticket 125000
load "$log" --thread=brief-999
is "a thread with a reused id has only its own objects" "$(row allocations Ticket .count)" 100

done_testing
