#!/usr/bin/env bash
# Logs that earlier releases wrote still open whole. They are never regenerated.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"

# Handlers.cs with alloc,callspec=program,maxframes=2,nojit; the figures are those in its header.
label="version 1"
load "$SOURCE_DIR/tests/golden/v1-handlers-x86_64.logprof"
is "opens whole" "$? $(query '[.complete, .lost_events, .arch]')" '0 [true,0,"x86_64"]'
is "allocations" "$(row allocations InFinally .count,.bytes)" "7200 115200"
is "stacks" "$(weight alloc-count ':AllocaLower \(int\);Handlers:Alloca \(int\);InAlloca$')" 1200
is "calls" "$(row calls 'Handlers:Round (int)' .calls)" 1200
is "exceptions" "$(row exceptions Mishap .count)" 1200
is "domains" "$(query '[.domains[] | select(.unload_ns) | .name] | join(" ")')" "$(echo guest-{0..4})"

# The stub's demo with alloc,calls,sample=1000,sample-real; the figures are those that it prints.
for cpu in x86_64 s390x aarch64; do
    label="version 1, $cpu"
    load "$SOURCE_DIR/tests/golden/v1-stub-$cpu.logprof"
    is "opens whole" "$? $(query '[.complete, .arch]')" "0 [true,\"$cpu\"]"
    is "allocations" "$(weight alloc-bytes ':TakeOrders \(\);Order$')" 640000
    is "calls, locks and spans" "$(row calls 'App:Descend ()' .calls) $(row locks Ledger .contentions) $(query '.spans | length')" "15 1 2"
    is "heaps" "$(query '.gc[-1].heaps')" '{"gen0":262144,"gen1":0,"gen2":7400,"loh":100000,"poh":4096}'
    is "rows from before promoted bytes have none" "$(query '[.gc[].promoted] | unique')" "[{}]"
    is "samples of both kinds" "$(query '[.samples, .wall_samples | any(.method == "App:Hot ()")]')" "[true,true]"
done
like "the text tells the recorder's share of the CPU time" \
    "$(logprof report --section=cpu "$SOURCE_DIR/tests/golden/v1-stub-aarch64.logprof")" "own recording took 27\.7% "

# Roots.cs 50 with nosample,nojit,alloc,heapshot,gcmove,gchandle,finalization,counter.
label="version 1, heap shot"
load "$SOURCE_DIR/tests/golden/v1-roots-x86_64.logprof"
is "opens whole" "$? $(row finalizers ByFinalizer .count) $(query '.counters | length > 100')" "0 5 true"
is "paths and origins" "$(logprof heap --json --why=Link "$log" | jq -r '.paths[0].path, .allocated_by[0].stacks[0].frames[0]')" \
    "static Roots.head -> Link.next (list of 50) -> Link"$'\n'"Roots:Build (int)"
like "a stack within the framework goes on to the program" "$(logprof report --section=exceptions "$log")" \
    ":get_UserDefaultCulture <- \.\.\. Roots:Main \[lambda 0\]$"
like "unless --frames is given" "$(logprof report --section=exceptions --frames=3 "$log")" ":get_UserDefaultCulture$"

# Deadlock.cs with nosample,callspec=program.
label="version 1, killed"
load "$SOURCE_DIR/tests/golden/v1-deadlock-x86_64.logprof"
like "opens with its tail" "$? $(query '[.problems, (.open | map(.lock.class // empty) | sort)]')" '^3 .*were recovered.*"Ledger","Vault"'
like "a call shorter than the clock's step has its caller" "$(logprof report --section=calls --top=all "$log")" \
    " 0 ns +1  Ledger:\.ctor \(\)"$'\n'" +100\.0%  <- Deadlock:\.cctor"

# tests/helpers/emitter with nodefaults, 300 spans and a kill, on s390x.
label="version 2 of the tail file"
load "$SOURCE_DIR/tests/golden/v1-tail2-s390x.logprof"
like "opens with every event" "$? $(query '[([.spans[].count] | add), .problems]')" '^3 \[300,\["[^"]*were recovered[^"]*"\]\]$'

done_testing
