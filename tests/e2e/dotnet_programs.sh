#!/usr/bin/env bash
# On .NET, each program gives the figures in its header, under the names that it has on Mono.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling

profile_dotnet AllocSites alloc
ran_unharmed "done"
like "the runtime" "$(query '.logs[0].runtime')" '^\.NET [0-9]+\.'
is "Leaf" "$(row allocations Leaf .count,.bytes)" "1000000 32000000"
is "Leaf from Parse" "$(weight alloc-count '^AllocSites:Main \(\);AllocSites:Parse \(\);Leaf$')" 900000
is "one site is one stack" "$(folded alloc-count | grep -c ';Leaf ')" 2
is "boxed Point" "$(row allocations Point .count,.bytes) $(weight alloc-count ';AllocSites:Box \(\);Point$')" "50000 1200000 50000"
is "Point[], whose header is 24 bytes" "$(weight alloc-bytes ';AllocSites:Tables \(\);Point\[\]$')" 16000480
[ "$ARCH" != x86_64 ] || between "stacks seldom need the runtime's walker" "$(query .stack_fallbacks)" 0 100
is "an image has its identity" "$(query '.images[] | select(.name == "AllocSites") | .mvid')" \
    "$(logprof symbols --json AllocSites.dll | jq -r .mvid)"

profile_dotnet AsyncNames alloc,calls
ran_unharmed "fetched 100"
is "without precompiled code, no box is in doubt" "$(query '[.notes[] | select(contains("every box"))]')" "[]"
is "FetchAsync" "$(row calls 'AsyncNames:FetchAsync (int)' .calls)" 100
is "MoveNext" "$(query '.calls[] | select(.method | test("^AsyncNames/<FetchAsync>.*:MoveNext")) | .calls')" 400
is "generic classes" "$(row allocations 'Crate<System.String>' .count) $(row allocations 'Crate<Größe>' .count) \
$(row allocations 'Crate<System.Int32>' .count)" "300 200 100"
is "Größe, all in 計算(int)" "$(row allocations Größe .count) $(weight alloc-count ':計算 \(int\);Größe$')" "200 200"
is "overloads" "$(row calls 'AsyncNames:計算 (int)' .calls) $(row calls 'AsyncNames:計算 (string)' .calls)" "200 300"
is "thread name" "$(query '.threads[].name | select(startswith("wö"))')" 'wörker "1"; <α>'
is "every name is whole" "$(query '[.calls[].method, .allocations[].class | select(test("[?]|unnamed|__Canon"))]')" "[]"

profile_dotnet CallShapes calls
ran_unharmed "done"
is "a tail call" "$(row calls 'CallShapes:Land (int)' .calls)" 100
is "exceptions through shared generic code" "$(query '[.calls[] | select(.method | contains(":Fall<T_REF> (")) | .calls]')" "[300]"
is "the stack is balanced after both" "$(folded calls | grep -o '^.*CallShapes:After ()' | sort -u)" "CallShapes:Main ();CallShapes:After ()"
is "a precompiled method" "$(row calls 'System.IO.Path:ChangeExtension (string,string)' .calls)" 100
for choice in "N:Shop, m:System.IO.Path:Change*=ChangeExtension Open" "T:Shop.Till/Drawer=Open" \
    "program,-M:CallShapes:*,-T:Late,+M:CallShapes:Land=Land Open"; do
    variant=${choice%=*} profile_dotnet CallShapes "callspec='${choice%=*}'"
    is "selected" "$(query '[.calls[].method | capture(":(?<name>\\w+)").name] | unique | join(" ")')" "${choice#*=}"
done

profile_dotnet CoreShapes alloc
ran_unharmed "unloaded 5"
is "bytes are as the runtime counts them, however they are allocated" "$(weight alloc-bytes ':Measure \(\);.*:Vary \(\);')" "$(cat varied)"
is "a method is replaced while it runs" "$(row jit 'CoreShapes:Loop ()' '.tiers["tier1-osr"]')" 1
is "and keeps its callers" "$(weight alloc-count '^CoreShapes:Main \(\);CoreShapes:Enter \(\);CoreShapes:Loop \(\);Lap$')" 200000
is "System.Threading.Lock" "$(row locks System.Threading.Lock .contentions) $(weight lock ';CoreShapes:Wait \(\);')" \
    "5 $(row locks System.Threading.Lock .wait_ns)"
is "unloaded code" "$(weight alloc-count ';Guest`1<T_REF>:Run \(\);Widget$')" 500
is "and its image" "$(query '.images[] | select(.name == "CoreShapes") | [.loads, .unloads]')" "[6,5]"

profile_dotnet CoreStacks callspec=program throw
ran_unharmed "done"
is "calls are left exactly as exceptions unwind them" \
    "$(folded calls | sed -n 's/CoreStacks://g; s/ ([^)]*)//g; s/;Mark [0-9]*$//p' | sort | paste -sd ' ')" \
    "Main Main;Escape Main;Filter Main;Filter;Fail;Judge Main;Initialize Main;Reflect Main;Rethrow"

profile_dotnet DeepThrow alloc,calls
ran_unharmed "caught 50"
is "Descend" "$(row calls 'DeepThrow:Descend (int)' .calls)" 100000
is "exceptions" "$(row exceptions BottomException .count) $(weight exception '^\[stack cut\];.*;DeepThrow:Descend \(int\);BottomException$')" "50 50"
is "After is only beneath Main" "$(folded calls | grep -o '^.*DeepThrow:After ()' | sort -u)" "DeepThrow:Main ();DeepThrow:After ()"

profile_dotnet DynamicChurn alloc
ran_unharmed "verdicts 20000"
is "compiled" "$(query '[.jit[] | select(.method | test("^\\(wrapper dynamic-method\\) object:rule_[0-9]+ \\(\\)$")) | .compilations] |
    [length, unique]')" "[2000,[1]]"
[ "$ARCH" != x86_64 ] ||
    is "ten Verdicts under each name" "$(folded alloc-count | grep -o 'rule_[0-9]* ();Verdict 10$' | sort -u | wc -l)" 2000

profile_dotnet Handlers alloc,callspec=program
ran_unharmed "rounds 1200"
for expected in 'Nest \(int,bool\);InFinally=7200' 'Accept \(\);InFilter=1200' 'InCatch=1200' 'Alloca \(int\);InAlloca=2400' \
    'BigFrame \(int\);InBigFrame=1200'; do
    is "${expected#*;}" "$(weight alloc-count ":Work \(\);Handlers:Round \(int\);(.*:)?${expected%=*}$")" "${expected#*=}"
done
is "calls stay balanced through handlers" "$(folded calls | grep -o '^.*BigFrame (int)' | sort -u)" \
    "Handlers:Work ();Handlers:Round (int);Handlers:BigFrame (int)"

profile_dotnet LockConvoy "" waited
ran_unharmed "contended 20"
is "Ledger, and no Scratch" "$(row locks Ledger .contentions) [$(row locks Scratch .contentions)]" "20 []"
between "wait time" "$(row locks Ledger .wait_ns)" 0.9e9 "$(jq '. * 1.01' waited)"
is "all waits are in Read" "$(weight lock ';LockConvoy:Read \(\);(.*;)?Ledger$')" "$(row locks Ledger .wait_ns)"

profile_dotnet SearchCallback alloc,calls
ran_unharmed "matches tried 5000"
is "Match" "$(row calls 'SearchCallback:Match (int&,int&)' .calls)" 5000
is "Visit, through native code" "$(weight alloc-count ':Find \(.*;SearchCallback:Match \(int&,int&\);Visit$')" 5000

profile_dotnet SlowStart ""
ran_unharmed "stages 300"
is "compiled" "$(query '[.jit[] | select((.method | test("^Stage`1<.*>:Run \\(\\)$")) and .compile_ns > 0 and .code_bytes > 0) | .tiers] |
    [length, unique]')" '[300,[{"tier0":1}]]'

profile_dotnet ThreadChurn alloc,callspec=program
ran_unharmed "tickets 125000"
is "named threads" "$(query '[.threads[].name | select(test("^(crowd|brief)-"))] | [length, (unique | length)]')" "[1250,1250]"
is "Work and Ticket" "$(row calls 'ThreadChurn:Work ()' .calls) $(row allocations Ticket .count)" "1250 125000"

done_testing
