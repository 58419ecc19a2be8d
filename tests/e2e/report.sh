#!/usr/bin/env bash
# report, export, dump and check: their filters, and how they spell things.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

profile Phases alloc,calls,lines
collections=$(tail -n 1 <<< "$out")
ran_unharmed "done"$'\n'"$collections"
label=
is "the JSON has the promised keys" \
    "$(query '["complete", "lost_events", "arch", "threads", "jit", "gc", "allocations", "calls", "samples",
               "exceptions", "locks", "heapshots"] - keys')" "[]"
# Mono collects once more as it shuts down.
is "minor collections equal the runtime's own count" "$(query '.gc[:-1] | map(select(.generation == 0)) | length')" "${collections% *}"
is "major collections equal the runtime's own count" "$(query '.gc[:-1] | map(select(.generation == 1)) | length')" "${collections#* }"
is "each collection has a pause" "$(query '.gc | map(.pause_ns > 0) | unique')" "[true]"
is "each collection has a heap size" "$(query '.gc | map(.heap_bytes > 1e6) | unique')" "[true]"
between "a static constructor's sleep is not compile time" "$(row jit 'Phases:Use ()' .compile_ns)" 1 9e8
middle=$(query '.threads[] | select(.name == "second") | .start_ns - 500000000')

# keeps EARLY LATE FILTER: how many objects of each of the two classes pass the filter.
keeps() {
    load "$log" "$3"
    is "$3 keeps $1 objects of Early" "$(query '[.allocations[] | select(.class == "Early").count] | add // "no"')" "$1"
    is "$3 keeps $2 objects of Late" "$(query '[.allocations[] | select(.class == "Late").count] | add // "no"')" "$2"
}
keeps 100 no --thread=first
keeps no 200 --thread=' SEC* '
keeps 100 no "--time=-${middle}ns"
keeps no 201 "--time=${middle}NS - 1h"
keeps 100 no --name=early
keeps no 200 --name='Phases:Make?ate'
keeps no no --assembly=mscorlib
keeps 100 201 --assembly=phases.exe
load "$log" "--time=${middle}ns-$((middle + 100000000))ns" --thread=main
is "a call that began before a time range is not counted" "$(row calls 'Phases:Main ()' .calls)" 0
is "a time range cuts the calls that span it" "$(row calls 'Phases:Main ()' .total_ns)" 100000000
is "export has the filters too" "$(folded alloc-count --thread=first | grep -cE ';(Early|Late) ')" 1

run logprof report "$log"
exits_showing "the text report, which leads with findings and a summary" 0 "^Findings.*Phases.logprof: .*Allocated .*Allocations.*Calls.*Garbage collection.*JIT"
# In so short a run, the length of the sampled sections is chance. A stored log has them the same each time.
between "the text report fits two screens" "$(sed '/^CPU time /,/^$/d' <<< "$out" | wc -l)" 20 100
between "a text report with samples fits two screens" "$(logprof report --sysroot=. "$SOURCE_DIR/tests/golden/v1-stub-x86_64.logprof" | wc -l)" 20 100
run logprof report --section=alloc --name=Early "$log"
like "a row has readable units, above its stack, which starts at the site" "$out" \
    "1\.60 kB 100\.0% +100  Early"$'\n'" +100\.0%  Phases:MakeEarly \(\) at Phases.cs:$(grep -n 'void MakeEarly' "$SOURCE_DIR/tests/programs/Phases.cs" | cut -d : -f 1)$"
run logprof report --section=JIT --top=2 "$log"
out=$(grep -v '^  Note ' <<< "$out")
like "--section shows that section" "$out" "^"$'\n'"JIT compilation"
like "--top says how many rows it left out" "$out" "and [0-9,]+ more"
is "--section and --top=2 leave six lines" "$(wc -l <<< "$out")" 6
is "- is standard input" "$(logprof report --json - < "$log" | jq 'del(.findings[].next)' | cksum)" \
    "$(logprof report --json "$log" | jq 'del(.findings[].next)' | cksum)"
run mono --profile=logprof:alloc,output=again.log "$programs/Phases.exe"
load "$log" again.log
is "several logs add up" "$(row allocations Early .count)" 200

load "$log"
is "an awkward name is exact in JSON" "$(query '[.threads[].name | select(. == "a;b\nc\u001b[31m\"</script>\u001f\u009b")] | length')" 1
escaped='c\x1b[31m'
for command in "report --section=all --top=all" "report --json" dump "export --format=folded"; do
    # shellcheck disable=SC2086 # the command has arguments
    logprof $command "$log" > printed
    is "$command prints no control character" "$(grep -cP '[\x00-\x09\x0b-\x1f\x7f\x{80}-\x{9f}]' printed)" 0
    [[ $command = *json ]] || between "$command shows it escaped" "$(grep -cF "$escaped" printed)" 1 1000
done
is "a folded frame has no semicolon" "$(folded alloc-count | grep -cF ':a\x3bb\x0ac')" 1

is "dump has a line for each event" "$(logprof dump "$log" | grep -c ' alloc class="Early" stack="Phases:MakeEarly () <- .*size=16$')" 100
run logprof export --format=folded --native -o out.folded "$log"
is "export -o writes the main kind" "$(cksum < out.folded)" "$(folded alloc-bytes | cksum)"
run logprof check "$log"
exits "check" 0
like "check ends with its verdict" "${out##*$'\n'}" "^Phases.logprof: complete, [0-9,]+ events"

run logprof --version
exits_showing "--version" 0 "^logprof [0-9]+\.[0-9]+"
for command in "" record report heap export diff control dump check; do
    run logprof $command --help
    exits_showing "$command --help" 0 "^Usage:"
done
for mistake in frobnicate report "report --nope $log" "report --top=x $log" "report --time=3-1 $log" \
    "report --section=x $log" "export $log" "export --format=x $log" "export --format=folded --kind=x $log" \
    "export --format=folded -o $log $log" "dump $log $log"; do
    # shellcheck disable=SC2086 # the mistake has arguments
    run logprof $mistake
    refused "usage: $mistake" 2 "^logprof: "
done
may_fail logprof report "$log" > /dev/full 2> message
status=$? err=$(cat message)
exits_saying "a report to a full disk" 1 "No space left"

done_testing
