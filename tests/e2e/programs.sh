#!/usr/bin/env bash
# Each program gives the figures in its header.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

profile AllocSites alloc
ran_unharmed "done"
is "Leaf" "$(row allocations Leaf .count,.bytes)" "1000000 32000000"
is "Leaf from Parse" "$(weight alloc-count ';AllocSites:Main \(\);AllocSites:Parse \(\);Leaf$')" 900000
is "Leaf from Render" "$(weight alloc-count ';AllocSites:Render \(\);Leaf$')" 100000
is "one site is one stack" "$(folded alloc-count | grep -c ';Leaf ')" 2
is "boxed Point" "$(row allocations Point .count,.bytes)" "50000 1200000"
is "boxed in Box" "$(weight alloc-count ';AllocSites:Box \(\);Point$')" 50000
is "Point[]" "$(row allocations 'Point[]' .count,.bytes)" "20 16000640"
is "Point[] from Tables" "$(weight alloc-bytes ';AllocSites:Tables \(\);Point\[\]$')" 16000640

profile AsyncNames alloc,calls
ran_unharmed "fetched 100"
is "FetchAsync" "$(row calls 'AsyncNames:FetchAsync (int)' .calls)" 100
is "MoveNext" "$(query '.calls[] | select(.method | test("^AsyncNames/<FetchAsync>.*:MoveNext")) | .calls')" 400
is "Crate<string>" "$(row allocations 'Crate<System.String>' .count)" 300
is "Crate<Größe>" "$(row allocations 'Crate<Größe>' .count)" 200
is "Crate<int>" "$(row allocations 'Crate<System.Int32>' .count)" 100
is "Größe, all in 計算(int)" "$(row allocations Größe .count) $(weight alloc-count ':計算 \(int\);Größe$')" "200 200"
is "overloads" "$(row calls 'AsyncNames:計算 (int)' .calls) $(row calls 'AsyncNames:計算 (string)' .calls)" "200 300"
is "thread name" "$(query '.threads[].name | select(startswith("wö"))')" 'wörker "1"; <α>'

profile CpuSplit calls
ran_unharmed "done 188286268"
is "Hot and Cold" "$(row calls 'CpuSplit:Hot (uint,int)' .calls) $(row calls 'CpuSplit:Cold (uint,int)' .calls)" "50 50"
is "both only from Main" "$(folded calls | grep -E 'CpuSplit:(Hot|Cold)' | cut -d ' ' -f 1-3 | sort | xargs)" \
    "CpuSplit:Main ();CpuSplit:Cold (uint,int) CpuSplit:Main ();CpuSplit:Hot (uint,int)"
is "idle threads" "$(query '[.threads[].name | select(startswith("idle-"))] | length')" 8

profile DeepThrow alloc,calls
ran_unharmed "caught 50"
is "Descend" "$(row calls 'DeepThrow:Descend (int)' .calls)" 100000
is "Attempt and After" "$(row calls 'DeepThrow:Attempt ()' .calls) $(row calls 'DeepThrow:After ()' .calls)" "50 50"
is "exceptions" "$(row exceptions BottomException .count)" 50
is "thrown in Descend, with the stack marked as cut" \
    "$(weight exception '^\[stack cut\];.*;DeepThrow:Descend \(int\);BottomException$')" 50
is "a cut stack keeps 512 frames" "$(folded exception | grep Bottom | grep -o Descend | wc -l)" 512
like "the report says so" "$(query .notes)" "stacks lack their outer frames"
is "After is only beneath Main" "$(folded calls | grep -o '^.*DeepThrow:After ()' | sort -u)" "DeepThrow:Main ();DeepThrow:After ()"
is "Marker" "$(row allocations Marker .count) $(weight alloc-count ';DeepThrow:Main \(\);DeepThrow:After \(\);Marker$')" "50 50"
between "recursion counts once" \
    "$(query "$(of_method calls 'DeepThrow:Descend (int)' total_ns) / $(of_method calls 'DeepThrow:Main ()' total_ns)")" 0.001 1

profile DomainReload alloc,calls
ran_unharmed "widgets 10000"
is "domains" "$(query '[.domains[] | select(.unload_ns) | .name] | join(" ")')" "$(echo plugin-{0..9})"
is "Plugin.Run" "$(row calls 'Plugin:Run ()' .calls)" 10
is "Widget" "$(row allocations Widget .count) $(weight alloc-count ';Plugin:Run \(\);Widget$')" "10000 10000"

profile DynamicChurn alloc,calls
ran_unharmed "verdicts 20000"
rules='select(.method | test("^\\(wrapper dynamic-method\\) \\w+:rule_[0-9]+ \\(\\)$"))'
is "compiled" "$(query "[.jit[] | $rules | .compilations] | [length, unique]")" "[2000,[1]]"
is "called" "$(query "[.calls[] | $rules | .calls] | [length, unique]")" "[2000,[10]]"
is "ten Verdicts under each name" "$(folded alloc-count | grep -o 'rule_[0-9]* ();Verdict 10$' | sort -u | wc -l)" 2000
is "Verdict" "$(row allocations Verdict .count)" 20000

profile EventLeak alloc
ran_unharmed "subscribers 6000"
is "Page and Toast" "$(row allocations Page .count) $(row allocations Toast .count)" "6000 6000"
is "their pixels" "$(weight alloc-bytes ';Page:\.ctor \(\);System\.Byte\[\]$')" $((6000 * 1032))

profile LockConvoy "" waited
ran_unharmed "contended 20"
is "Ledger" "$(row locks Ledger .contentions)" 20
between "wait time" "$(row locks Ledger .wait_ns)" 1e9 "$(jq '. * 1.01' waited)"
is "Scratch" "$(row locks Scratch .contentions)" ""
is "all waits are in Read" "$(weight lock ';LockConvoy:Reader \(\);LockConvoy:Read \(\);(.*;)?Ledger$')" "$(row locks Ledger .wait_ns)"
load "$log" --thread=reader
is "and on the thread reader" "$(row locks Ledger .contentions)" 20

profile SearchCallback alloc,calls
ran_unharmed "matches tried 5000"
is "Find" "$(row calls 'SearchCallback:Find (int,int[])' .calls)" 50
is "Match, once a call" "$(query '[.calls[] | select(.method | contains("SearchCallback:Match")) | .calls]')" "[5000]"
is "Match is beneath Find" "$(weight calls ':Find .*:Match ')" "$(weight calls ':Match ')"
is "Visit" "$(weight alloc-count ':Find \(.*:lfind .*;SearchCallback:Match \(int&,int&\);Visit$')" 5000

profile SlowStart calls
ran_unharmed "stages 300"
stages='select(.method | test("^Stage`1<.*>:Run \\(\\)$"))'
is "compiled" "$(query "[.jit[] | $stages | select(.compile_ns > 0 and .code_bytes > 0) | .compilations] | [length, unique]")" "[300,[1]]"
is "called" "$(query "[.calls[] | $stages | .calls] | [length, unique]")" "[300,[1]]"
is "the constructor runs once" "$(row calls 'Settings:.cctor ()' .calls)" 1
between "its sleep is wall time" "$(row calls 'Settings:.cctor ()' .total_ns)" 3e8 1e12

for ending in return:0 exit:7 throw:1; do
    variant=${ending%:*} profile SuddenEnd alloc,calls "${ending%:*}"
    if [ "$ending" = throw:1 ]; then
        like "the runtime reports the exception" "$err" "out of stock"
        is "so does the log" "$(weight exception ':Main .*;System.InvalidOperationException$')" 1
        err=$(grep logprof <<< "$err")
    fi
    ran_unharmed "orders 5000" "${ending#*:}"
    is "Order" "$(row allocations Order .count) $(weight alloc-count ':TakeOrders \(\);Order$')" "5000 5000"
    is "TakeOrders" "$(row calls 'SuddenEnd:TakeOrders ()' .calls)" 1
done

profile ThreadChurn alloc,calls
ran_unharmed "tickets 125000"
is "named threads" "$(query '[.threads[].name | select(test("^(crowd|brief)-"))] | [length, (unique | length)]')" "[1250,1250]"
is "Work" "$(row calls 'ThreadChurn:Work ()' .calls)" 1250
is "Ticket" "$(row allocations Ticket .count)" 125000
load "$log" --thread=brief-999
is "a thread with a reused id has only its own" "$(row allocations Ticket .count)" 100

done_testing
