#!/usr/bin/env bash
# Logs of Mono's own profiler, against the programs' ground truth and the real mprof-report.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
need_tool mprof-report
decode_quickly

# stock PROGRAM OPTIONS [ARGUMENT...]. Mono 4.8 records calls unless it is told not to.
stock() {
    label=$1
    rm -f stock.mlpd
    run mono "--profile=log:$2$([[ $2 = *calls* ]] || echo ,nocalls),output=stock.mlpd" "$programs/$1.exe" "${@:3}"
    [ -e stock.mlpd ] || [ $test_count -gt 0 ] || skip_all "Mono's log profiler is not installed"
    load stock.mlpd
}

theirs() {
    mprof-report --verbose "--reports=$1" stock.mlpd
}

stock Roots alloc,heapshot,zip 300
is "a gzipped log is whole" "$(query '[.complete, .problems]')" "[true,[]]"
is "allocations in all" "$(query '.allocations | "\(map(.bytes) | add) bytes in \(map(.count) | add) objects"')" \
    "$(theirs alloc | sed -n 's/^Total memory allocated: //p')"
is "classes that were used before their definition have their names" "$(query '[.allocations[].class] | index("[unknown]")')" null
is "by class" "$(row allocations Link .count,.bytes) $(row allocations ByHandle .count)" "300 7200 4"
is "with their stacks" "$(weight alloc-count 'Roots:Build \(int\);Link$')" 300
is "objects in each shot" "$(query '[.heapshots[].count] | join(" ")')" "$(theirs heapshot | sed -nE 's/.*object count: ([0-9]+).*/\1/p' | xargs)"
is "moves" "$(query .gc_summary.moves)" "$(theirs gc | sed -n 's/.*Object moves: //p')"
is "compiled methods" "$(query '[.jit[].compilations] | add')" "$(theirs jit | sed -n 's/.*Compiled methods: //p')"
is "a counter" "$(query '[.counters[] | select(.name == "Major GC collections").values[-1].value] | length')" 1
shot=$(query '[.heapshots[] | select(any(.classes[]; .class == "Link")).number][0]')
like "a path to a root, and where it was allocated" \
    "$(logprof heap --json "--shot=$shot" --why=Link "$log" | jq -r '.paths[0].path, .allocated_by[0].stacks[0].frames[0]')" \
    "^(static Roots.\+0x[0-9a-f]+|runtime \(a root that it does not name\)) -> Link.\+0x10 \(list of 300\) -> Link.Roots:Build"

gzip -dc < stock.mlpd > plain.mlpd
is "plain, from a pipe, it is the same" "$(logprof report --json - < plain.mlpd | cksum)" "$(cksum < "$scratch/report.json")"
mapfile -t buffers < <(LC_ALL=C grep -obUaP '\x01LPM' plain.mlpd | LC_ALL=C cut -d : -f 1)
head -c "${buffers[-2]}" plain.mlpd > cut.mlpd
run logprof check cut.mlpd
like "a cut between buffers is noticed" "$status $out" "^3 .*cut short"
cp plain.mlpd damaged.mlpd
printf '\xff' | dd of=damaged.mlpd bs=1 seek=$((buffers[-2] + 48)) conv=notrunc status=none
load damaged.mlpd
like "reading goes on after an unknown event" "$? $(row allocations ByHandle .count) $(query .problems)" \
    "^3 4 ..damaged.mlpd: the event at byte $((buffers[-2] + 48)) cannot be read[^\"]*..$"

# The format has no checksums, so a flipped bit may pass for data.
is_orderly() {
    [[ $1 = [13] ]] || [ "$1$2" = 01 ]
}
rounds=$([ "$EMULATOR" ] && echo 10 || echo "${MANGLES:-100}")
is "$rounds cuts and flips" "$(mangle plain.mlpd "$rounds" is_orderly)" ""

stock Phases alloc,calls
is "calls" "$(query '[.calls[].calls] | add')" "$(theirs call | sed -n 's/^Total calls: //p')"
is "stacks come from the calls" "$(weight alloc-count 'Phases:MakeEarly \(\);Early$')" 100
is "collections" "$(query '[.gc[].generation] | group_by(.) | map(length) | join(" ")')" \
    "$(theirs gc | sed -nE 's/.*collections: ([0-9]+),.*/\1/p' | xargs)"

stock LockConvoy "alloc$([[ $(mono --version) = *"version 4."* ]] || echo ,monitor)"
is "lock waits, with the class" "$(row locks Ledger .contentions) $(weight lock 'LockConvoy:Read .*;Ledger$' | grep -c '^[1-9]')" "20 1"

stock DomainReload alloc "$(domains 10)"
is "names stay right after unloads" "$(weight alloc-count 'Plugin:Run .*;Widget$') $(query '[.domains[] | select(.name | startswith("plugin-"))] | length')" "$(domains 10)000 $(domains 10)"

if [ -z "$EMULATOR" ]; then # stock takes minutes there
    stock ThreadChurn alloc
    is "threads that shared an id are apart" "$(query '[.threads[].name | select(test("^(crowd|brief)-"))] | unique | length') $(row allocations Ticket .count)" "1250 125000"
    load stock.mlpd --thread=brief-999
    is "each with its own objects" "$(row allocations Ticket .count)" 100
fi

done_testing
