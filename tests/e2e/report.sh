#!/usr/bin/env bash
# report, export, dump and check: their filters, and how they spell things.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono

profile Phases alloc,calls
collections=$(tail -n 1 <<< "$out")
ran_unharmed "done"$'\n'"$collections"
label=
is "the promised keys" \
    "$(query '["complete", "lost_events", "arch", "threads", "jit", "gc", "allocations", "calls", "samples",
               "exceptions", "locks", "heapshots"] - keys')" "[]"
# Mono collects once more as it shuts down.
is "collections equal the runtime's own counts" \
    "$(query '.gc[:-1] | [map(select(.generation == 0)), map(select(.generation == 1))] | map(length) | join(" ")')" "$collections"
is "each has a pause and a heap size" "$(query '[.gc[] | .pause_ns > 0 and .heap_bytes > 1e6] | unique')" "[true]"
between "a static constructor's sleep is not compile time" "$(row jit 'Phases:Use ()' .compile_ns)" 1 9e8
middle=$(query '.threads[] | select(.name == "second") | .start_ns - 500000000')

# keeps EARLY_AND_LATE FILTER...
keeps() {
    load "$log" "${@:2}"
    is "${*:2}" "$(row allocations Early .count)/$(row allocations Late .count)" "$1"
}
keeps 100/ --thread=first
keeps /200 --thread=' SEC* '
keeps 100/ "--time=-${middle}ns"
keeps /201 "--time=${middle}NS - 1h"
keeps 100/ --name=early
keeps /200 --name='Phases:Make?ate'
keeps / --assembly=mscorlib
keeps 100/201 --assembly=phases.exe
load "$log" "--time=${middle}ns-$((middle + 100000000))ns" --thread=main
is "a time range cuts the calls that span it" "$(row calls 'Phases:Main ()' .calls,.total_ns)" "0 100000000"
is "export has the filters too" "$(folded alloc-count --thread=first | grep -cE ';(Early|Late) ')" 1

run logprof report "$log"
like "the text report leads with a summary" "$status $out" "^0 Phases.logprof: .*Allocated .*Allocations.*Calls.*Garbage collection.*JIT"
# In so short a run, the length of the sampled sections is chance. A stored log has them the same each time.
between "and fits two screens" "$(sed '/^CPU time /,/^$/d' <<< "$out" | wc -l)" 20 100
between "with samples too" "$(logprof report --sysroot=. "$SOURCE_DIR/tests/golden/v1-stub-x86_64.logprof" | wc -l)" 20 100
run logprof report --section=alloc --name=Early "$log"
like "a row has readable units, and its stack site first" "$out" \
    "1\.60 kB 100\.0% +100  Early"$'\n'" +100\.0%  Phases:MakeEarly \(\) \(starts at Phases.cs:[0-9]+\)[[:space:]]+<- System.Threading"
run logprof report --section=JIT --top=2 "$log"
out=$(grep -v '^  Note ' <<< "$out")
like "--section and --top" "$(wc -l <<< "$out") $out" "^6 "$'\n'"JIT compilation.*and [0-9,]+ more"
is "- is standard input" "$(logprof report --json - < "$log" | cksum)" "$(logprof report --json "$log" | cksum)"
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
run logprof export --format=folded -o out.folded "$log"
is "export -o, and the main kind" "$(cksum < out.folded)" "$(folded alloc-bytes | cksum)"
run logprof check "$log"
like "check" "$status ${out##*$'\n'}" "^0 Phases.logprof: complete, [0-9,]+ events"

run logprof --version
like "--version" "$status $out" "^0 logprof [0-9]+\.[0-9]+"
for command in "" record report heap export diff control dump check; do
    run logprof $command --help
    like "$command --help" "$status $out" "^0 Usage:"
done
for mistake in frobnicate report "report --nope $log" "report --top=x $log" "report --time=3-1 $log" \
    "report --section=x $log" "export $log" "export --format=x $log" "export --format=folded --kind=x $log" \
    "export --format=folded -o $log $log" "dump $log $log"; do
    # shellcheck disable=SC2086 # the mistake has arguments
    run logprof $mistake
    like "usage: $mistake" "$status [$out] $(wc -l <<< "$err") $err" "^2 \[\] 1 logprof: "
done
logprof report "$log" > /dev/full 2> message
like "a full disk" "$? $(cat message)" "^1 .*No space left"

done_testing
