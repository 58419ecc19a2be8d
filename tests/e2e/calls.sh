#!/usr/bin/env bash
# What `calls` counts, and the options that limit it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

# counts_of TEXT: the call counts of the methods whose names contain it.
counts_of() {
    query --arg part "$1" '[.calls[] | select(.method | contains($part)) | .calls] | join(" ")'
}

# Mono 5 cannot be made to turn precompiled code off from within; the report has to say so.
profile CallShapes calls
if [[ $(mono --version) = *"version 5."* ]]; then
    like "the report asks for -O=-aot" "$(query .notes)" "mono -O=-aot"
    export MONO_ENV_OPTIONS=-O=-aot
    profile CallShapes calls
fi
is "no precompiled method is left out" "$(query '.notes | map(select(contains("precompiled")))')" "[]"
ran_unharmed "done"
is "a method that makes a tail call is counted" "$(counts_of :hop)" 100
is "the target of a tail call is counted" "$(counts_of :Land)" 100
is "calls are counted as exceptions pass through shared generic code" "$(counts_of :Fall)" 300
is "the stack is balanced after tail calls and exceptions" \
    "$(logprof report --section=calls --name=:After --stacks=all --frames=all --top=all "$log" | grep -A 1 ':After ()' | tail -n 1 | xargs)" \
    "100.0% <- CallShapes:Main"
is "a synchronized method's wrapper is not counted as a call" "$(counts_of :Guarded)" 100
is "a delegate's wrapper is not counted as a call" "$(counts_of :Target)" 100
is "a precompiled method is counted" "$(counts_of Path:ChangeExtension)" 100
is "no wrapper is listed" "$(query '[.calls[].method | select(test("^\\(wrapper (?!dynamic)"))]')" "[]"
is "self times add up to the outermost calls' totals" \
    "$(weight calls '^CallShapes:Main ')" "$(row calls 'CallShapes:Main ()' .total_ns)"

MONO_ENV_OPTIONS=--hybrid-aot variant=--hybrid-aot profile CallShapes calls
ran_unharmed "done"

# selects CALLSPEC METHODS
selects() {
    variant=$1 profile CallShapes "callspec='$1'"
    is "the callspec selects just these methods" "$(query '[.calls[].method | capture(":(?<name>\\w+)").name] | unique | join(" ")')" "$2"
}
selects M:CallShapes:After After
selects 'N:Shop, m:System.IO.Path:Change*' "ChangeExtension Open"
selects T:Shop.Till/Drawer Open
selects 'program,-T:CallShapes,-M::hop,-T:Late' Open
selects 'callshapes,-M:CallShapes:*,-M::hop,+M:CallShapes:Land' "Land Open"
profile CallShapes callspec=wrapper
is "the term wrapper selects P/Invokes" "$(counts_of :getpid)" 100

profile CallShapes callspec=T:Absent
like "a callspec that selects nothing is noted" "$(query .notes)" "callspec= selected no method"
like "a section without data names the option that records it" "$(logprof report --section=alloc "$log")" "Allocations: nothing to show; the option alloc"

# takes DESCRIPTION METHOD "LOW HIGH": the method's total time is between the two, give or take $slack.
takes() {
    between "$1" "$(row calls "DenseCalls:$2 (System.Diagnostics.Stopwatch)" .total_ns)" \
        "$(jq -n "${3% *} * (1 - $slack)")" "$(jq -n "${3#* } * (1 + $slack)")"
}

# No emulated thread calls quickly enough to switch to the coarse clock.
for clock in calls=precise:0:0.01 calls:1:0.08; do
    [ -z "$EMULATOR" ] || break
    IFS=: read -r option notes slack <<< "$clock"
    variant=$option profile DenseCalls "$option,callspec=program"
    is "Tiny's count is exact" "$(counts_of :Tiny)" 15000000
    is "Burst's count is exact" "$(counts_of :Burst)" 150
    is "a coarse clock is noted" "$(query '.notes | map(select(contains("steps of 0.5 ms"))) | length')" "$notes"
    takes "bursts take what the program measures" Burst "$(head -n 1 <<< "$out")"
    takes "naps take what the program measures" Nap "$(tail -n 1 <<< "$out")"
done

profile DeepThrow calls
is "the tree has direct recursion once" "$(logprof report --section=tree,inverted --kind=calls --name=Descend "$log" | grep -c ':Descend')" \
    "$(logprof report --section=tree,inverted --kind=calls --name=Descend "$log" | grep -c ':Attempt')"

profile DeepThrow calls,calldepth=9
ran_unharmed "caught 50"
is "calldepth=9 keeps ten levels of the recursion" "$(counts_of :Descend)" 400
is "calldepth=9 keeps the calls after the recursion" "$(counts_of :After)" 50
like "the report notes calldepth=" "$(query .notes)" "calldepth="

profile DeepThrow maxframes=3
is "maxframes=3 keeps the three innermost frames" "$(folded exception | grep Bottom)" \
    "[stack cut];DeepThrow:Descend (int);DeepThrow:Descend (int);DeepThrow:Descend (int);BottomException 50"
profile DeepThrow alloc,maxframes=2
is "maxframes=2 marks a stack of three as cut" "$(weight alloc-count '^\[stack cut\];DeepThrow:Main \(\);DeepThrow:After \(\);Marker$')" 50
profile DeepThrow alloc,maxframes=3
is "a stack that just fits is not cut" "$(weight alloc-count '^\(wrapper runtime-invoke\)[^;]*;[^;]*;[^;]*;Marker$')" 50
profile DeepThrow alloc,maxframes=3000
is "maxframes=3000 keeps all 2000 frames" "$(folded alloc-count | grep ';BottomException 50' | grep -o Descend | wc -l)" 2000

done_testing
