#!/usr/bin/env bash
# Logs that earlier releases wrote still open whole. They are never regenerated.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"

# opens_whole FILE: loads that golden log.
opens_whole() {
    load "$SOURCE_DIR/tests/golden/$1"
    is "the report's exit status is 0" "$load_status" 0
    log_is_whole "the recording"
}

# Handlers.cs with alloc,callspec=program,maxframes=2,nojit; the figures are those in its header.
label="version 1"
opens_whole v1-handlers-x86_64.logprof
is "the log names its CPU" "$(query .arch)" x86_64
has_objects InFinally 7200 115200
is "allocations have their stacks" "$(weight alloc-count ':AllocaLower \(int\);Handlers:Alloca \(int\);InAlloca$')" 1200
has_calls 'Handlers:Round (int)' 1200
is "exceptions are counted" "$(row exceptions Mishap .count)" 1200
is "the unloaded domains are listed" "$(query '[.domains[] | select(.unload_ns) | .name] | join(" ")')" "$(echo guest-{0..4})"

# The stub's demo with alloc,calls,sample=1000,sample-real; the figures are those that it prints.
for cpu in x86_64 s390x aarch64; do
    label="version 1, $cpu"
    opens_whole "v1-stub-$cpu.logprof"
    is "the log names its CPU" "$(query .arch)" $cpu
    is "allocations have their stacks" "$(weight alloc-bytes ':TakeOrders \(\);Order$')" 640000
    has_calls 'App:Descend ()' 15
    is "the wait for a lock is counted" "$(row locks Ledger .contentions)" 1
    is "both spans are listed" "$(query '.spans | length')" 2
    is "a collection has the size of each heap" "$(query '.gc[-1].heaps')" '{"gen0":262144,"gen1":0,"gen2":7400,"loh":100000,"poh":4096}'
    is "rows from before promoted bytes have none" "$(query '[.gc[].promoted] | unique')" "[{}]"
    is "CPU samples have the hot method" "$(query '.samples | any(.method == "App:Hot ()")')" true
    is "wall samples have the hot method" "$(query '.wall_samples | any(.method == "App:Hot ()")')" true
done
like "the text tells the recorder's share of the CPU time" \
    "$(logprof report --section=cpu "$SOURCE_DIR/tests/golden/v1-stub-aarch64.logprof")" "own recording took 27\.7% "

# Roots.cs 50 with nosample,nojit,alloc,heapshot,gcmove,gchandle,finalization,counter.
label="version 1, heap shot"
opens_whole v1-roots-x86_64.logprof
is "finalizers are counted" "$(row finalizers ByFinalizer .count)" 5
at_least "counters are listed" "$(query '.counters | length')" 101
is "an object has its path from a root" "$(heap --why=Link '.paths[0].path')" "static Roots.head -> Link.next (list of 50) -> Link"
is "an object has the stack that allocated it" "$(heap --why=Link '.allocated_by[0].stacks[0].frames[0]')" "Roots:Build (int)"
like "a stack within the framework goes on to the program" "$(logprof report --section=exceptions "$log")" \
    ":get_UserDefaultCulture <- \.\.\. Roots:Main \[lambda 0\]$"
like "with --frames, a stack ends after that many" "$(logprof report --section=exceptions --frames=3 "$log")" ":get_UserDefaultCulture$"

# Deadlock.cs with nosample,callspec=program.
label="version 1, killed"
load "$SOURCE_DIR/tests/golden/v1-deadlock-x86_64.logprof"
log_has_problem "a log with its tail file" "were recovered"
is "both waits of the deadlock are open" "$(query '.open | map(.lock.class // empty) | sort')" '["Ledger","Vault"]'
like "a call shorter than the clock's step has its caller" "$(logprof report --section=calls --top=all "$log")" \
    " 0 ns +1  Ledger:\.ctor"$'\n'" +100\.0%  <- Deadlock:\.cctor"

# tests/helpers/emitter with nodefaults, 300 spans and a kill, on s390x.
label="version 2 of the tail file"
load "$SOURCE_DIR/tests/golden/v1-tail2-s390x.logprof"
log_has_problem "a log with its tail file" '^\["[^"]*were recovered[^"]*"\]$'
is "every span is recovered" "$(query '[.spans[].count] | add')" 300

# Operations.cs on .NET with nodefaults,requests,awaits,waits,exception,maxframes=8. It printed 700577200 and 700145600.
label="version 1, requests"
opens_whole v1-requests-x86_64.logprof
is "operations are counted" "$(query '[.requests[] | "\(.route) \(.count)"] | sort | join(", ")')" "export 16, import 16, nap 1"
is "spans are counted" "$(query '[.requests[].spans[].count] | add')" 32
between "an await has its time" "$(folded await --route=nap | awk '/NapAsync.*Task:Delay / { print $NF / 700577200 }')" 0.99 1.01
between "a sleep has its time" "$(query '.requests[] | select(.route == "nap") | .wait_ns / 700145600')" 0.99 1.01

done_testing
