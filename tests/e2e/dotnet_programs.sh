#!/usr/bin/env bash
# On .NET, each program gives the figures in its header, under the names that it has on Mono.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/async_names.sh
. "$SOURCE_DIR/tests/lib/async_names.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling_on_any_cpu

profile_dotnet AllocSites alloc
ran_unharmed "done"
like "the log names the runtime" "$(query '.logs[0].runtime')" '^\.NET [0-9]+\.'
has_objects Leaf 1000000 32000000
is "Parse allocates nine in ten Leafs" "$(weight alloc-count '^AllocSites:Main \(\);AllocSites:Parse \(\);Leaf$')" 900000
is "one site is one stack" "$(folded alloc-count | grep -c ';Leaf ')" 2
has_objects Point 50000 1200000
is "every Point is boxed in Box" "$(weight alloc-count ';AllocSites:Box \(\);Point$')" 50000
is "the size of Point[] includes a header of 24 bytes" "$(weight alloc-bytes ';AllocSites:Tables \(\);Point\[\]$')" 16000480
[ "$ARCH" = generic ] || between "stacks seldom need the runtime's walker" "$(query .stack_fallbacks)" 0 100
is "an image has its identity" "$(query '.images[] | select(.name == "AllocSites") | .mvid')" \
    "$(logprof symbols --json AllocSites.dll | jq -r .mvid)"

profile_dotnet AsyncNames alloc,calls
ran_unharmed "fetched 100"
is "without precompiled code, no box is in doubt" "$(query '[.notes[] | select(contains("every box"))]')" "[]"
has_async_names
is "every name is whole" "$(query '[.calls[].method, .allocations[].class | select(test("[?]|unnamed|__Canon"))]')" "[]"

profile_dotnet CallShapes calls
ran_unharmed "done"
is "the target of a tail call is counted" "$(row calls 'CallShapes:Land (int)' .calls)" 100
is "calls are counted as exceptions pass through shared generic code" "$(query '[.calls[] | select(.method | contains(":Fall<T_REF> (")) | .calls]')" "[300]"
is "the stack is balanced after tail calls and exceptions" "$(folded calls | grep -o '^.*CallShapes:After ()' | sort -u)" "CallShapes:Main ();CallShapes:After ()"
is "a precompiled method is counted" "$(row calls 'System.IO.Path:ChangeExtension (string,string)' .calls)" 100
for choice in "N:Shop, m:System.IO.Path:Change*=ChangeExtension Open" "T:Shop.Till/Drawer=Open" \
    "program,-M:CallShapes:*,-T:Late,+M:CallShapes:Land=Land Open"; do
    variant=${choice%=*} profile_dotnet CallShapes "callspec='${choice%=*}'"
    is "the callspec selects just these methods" "$(query '[.calls[].method | capture(":(?<name>\\w+)").name] | unique | join(" ")')" "${choice#*=}"
done

profile_dotnet CoreShapes alloc
ran_unharmed "unloaded 5"
is "bytes are as the runtime counts them, however they are allocated" "$(weight alloc-bytes ':Measure \(\);.*:Vary \(\);')" "$(cat varied)"
is "a method is replaced while it runs" "$(row jit 'CoreShapes:Loop ()' '.tiers["tier1-osr"]')" 1
is "the replaced method keeps its callers" "$(weight alloc-count '^CoreShapes:Main \(\);CoreShapes:Enter \(\);CoreShapes:Loop \(\);Lap$')" 200000
is "waits for a System.Threading.Lock are counted" "$(row locks System.Threading.Lock .contentions)" 5
is "all those waits are in Wait" "$(weight lock ';CoreShapes:Wait \(\);')" "$(row locks System.Threading.Lock .wait_ns)"
is "unloaded code keeps its name" "$(weight alloc-count ';Guest`1<T_REF>:Run \(\);Widget$')" 500
is "each load of its image is counted" "$(query '.images[] | select(.name == "CoreShapes").loads')" 6
is "each unload of its image is counted" "$(query '.images[] | select(.name == "CoreShapes").unloads')" 5

profile_dotnet CoreStacks callspec=program throw
ran_unharmed "done"
is "calls are left exactly as exceptions unwind them" \
    "$(folded calls | sed -n 's/CoreStacks://g; s/ ([^)]*)//g; s/;Mark [0-9]*$//p' | sort | paste -sd ' ')" \
    "Main Main;Escape Main;Filter Main;Filter;Fail;Judge Main;Initialize Main;Reflect Main;Rethrow"

profile_dotnet DeepThrow alloc,calls
ran_unharmed "caught 50"
has_calls 'DeepThrow:Descend (int)' 100000
is "exceptions are counted" "$(row exceptions BottomException .count)" 50
is "each is thrown in Descend, on a stack that is marked as cut" "$(weight exception '^\[stack cut\];.*;DeepThrow:Descend \(int\);BottomException$')" 50
is "After is only beneath Main" "$(folded calls | grep -o '^.*DeepThrow:After ()' | sort -u)" "DeepThrow:Main ();DeepThrow:After ()"

profile_dotnet DynamicChurn alloc
ran_unharmed "verdicts 20000"
rules='.jit | map(select(.method | test("^\\(wrapper dynamic-method\\) object:rule_[0-9]+ \\(\\)$")))'
is "every dynamic method is listed as compiled" "$(query "$rules | length")" 2000
is "each dynamic method is compiled once" "$(query "$rules | map(.compilations) | unique")" "[1]"
[ "$ARCH" = generic ] ||
    is "each dynamic method allocates ten Verdicts" "$(folded alloc-count | grep -o 'rule_[0-9]* ();Verdict 10$' | sort -u | wc -l)" 2000

profile_dotnet Handlers alloc,callspec=program
ran_unharmed "rounds 1200"
for expected in 'Nest \(int,bool\);InFinally=7200' 'Accept \(\);InFilter=1200' 'InCatch=1200' 'Alloca \(int\);InAlloca=2400' \
    'BigFrame \(int\);InBigFrame=1200'; do
    is "the objects of a handler have their stack: ${expected#*;}" "$(weight alloc-count ":Work \(\);Handlers:Round \(int\);(.*:)?${expected%=*}$")" "${expected#*=}"
done
is "calls stay balanced through handlers" "$(folded calls | grep -o '^.*BigFrame (int)' | sort -u)" \
    "Handlers:Work ();Handlers:Round (int);Handlers:BigFrame (int)"

profile_dotnet LockConvoy "" waited
ran_unharmed "contended 20"
is "waits for Ledger are counted" "$(row locks Ledger .contentions)" 20
is "Scratch, which is never contended, is not listed" "$(row locks Scratch .contentions)" ""
between "the time waited is what the program measures" "$(row locks Ledger .wait_ns)" 0.9e9 "$(jq '. * 1.01' waited)"
is "all waits are in Read" "$(weight lock ';LockConvoy:Read \(\);(.*;)?Ledger$')" "$(row locks Ledger .wait_ns)"

profile_dotnet SearchCallback alloc,calls
ran_unharmed "matches tried 5000"
has_calls 'SearchCallback:Match (int&,int&)' 5000
is "stacks lead through native code" "$(weight alloc-count ':Find \(.*;SearchCallback:Match \(int&,int&\);Visit$')" 5000

profile_dotnet SlowStart ""
ran_unharmed "stages 300"
stages='.jit | map(select((.method | test("^Stage`1<.*>:Run \\(\\)$")) and .compile_ns > 0 and .code_bytes > 0))'
is "every stage has a compile time and a code size" "$(query "$stages | length")" 300
is "each stage is compiled once, at tier 0" "$(query "$stages | map(.tiers) | unique")" '[{"tier0":1}]'

profile_dotnet ThreadChurn alloc,callspec=program
ran_unharmed "tickets 125000"
names='[.threads[].name | select(test("^(crowd|brief)-"))]'
is "every named thread is listed" "$(query "$names | length")" 1250
is "no two of them have one name" "$(query "$names | unique | length")" 1250
has_calls 'ThreadChurn:Work ()' 1250
has_objects Ticket 125000

done_testing
