#!/usr/bin/env bash
# Logs of Mono's own profiler, against the programs' ground truth and the real mprof-report.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
need_tool mprof-report
decode_quickly

# profile_with_stock PROGRAM OPTIONS [ARGUMENT...]: like profile, with Mono's own profiler. Mono 4.8 records calls unless it is told not to.
profile_with_stock() {
    label=$1
    rm -f stock.mlpd
    run mono "--profile=log:$2$([[ $2 = *calls* ]] || echo ,nocalls),output=stock.mlpd" "$programs/$1.exe" "${@:3}"
    [ -e stock.mlpd ] || [ $test_count -gt 0 ] || skip_all "Mono's log profiler is not installed"
    load stock.mlpd
}

# real_report NAME: that report of Mono's own mprof-report.
real_report() {
    checked mprof-report --verbose "--reports=$1" stock.mlpd
}

profile_with_stock Roots alloc,heapshot,zip 300
is "a gzipped log is complete" "$(query .complete)" true
is "a gzipped log has no problem" "$(query .problems)" "[]"
read -r bytes _ _ objects _ < <(real_report alloc | sed -n 's/^Total memory allocated: //p')
is "the allocated bytes are mprof-report's" "$(query '.allocations | map(.bytes) | add')" "$bytes"
is "the count of objects is mprof-report's" "$(query '.allocations | map(.count) | add')" "$objects"
is "classes that were used before their definition have their names" "$(query '[.allocations[].class] | index("[unknown]")')" null
has_objects Link 300 7200
has_objects ByHandle 4
is "allocations have their stacks" "$(weight alloc-count 'Roots:Build \(int\);Link$')" 300
is "each shot has as many objects as in mprof-report" "$(query '[.heapshots[].count] | join(" ")')" \
    "$(real_report heapshot | sed -nE 's/.*object count: ([0-9]+).*/\1/p' | xargs)"
is "the count of moves is mprof-report's" "$(query .gc_summary.moves)" "$(real_report gc | sed -n 's/.*Object moves: //p')"
is "the count of compiled methods is mprof-report's" "$(query '[.jit[].compilations] | add')" "$(real_report jit | sed -n 's/.*Compiled methods: //p')"
is "a counter is listed" "$(query '[.counters[] | select(.name == "Major GC collections").values[-1].value] | length')" 1
shot=$(query '[.heapshots[] | select(any(.classes[]; .class == "Link")).number][0]')
like "an object has its path from a root" "$(heap "--shot=$shot" --why=Link '.paths[0].path')" \
    "^(static Roots.\+0x[0-9a-f]+|runtime \(a root that it does not name\)) -> Link.\+0x10 \(list of 300\) -> Link$"
like "an object has the stack that allocated it" "$(heap "--shot=$shot" --why=Link '.allocated_by[0].stacks[0].frames[0]')" "^Roots:Build"

gzip -dc < stock.mlpd > plain.mlpd
is "unzipped and from a pipe, the log gives the same report" "$(logprof report --json - < plain.mlpd | cksum)" "$(cksum < "$scratch/report.json")"
mapfile -t buffers < <(LC_ALL=C grep -obUaP '\x01LPM' plain.mlpd | LC_ALL=C cut -d : -f 1)
head -c "${buffers[-2]}" plain.mlpd > cut.mlpd
run logprof check cut.mlpd
exits_showing "a cut between buffers" 3 "cut short"
cp plain.mlpd damaged.mlpd
printf '\xff' | dd of=damaged.mlpd bs=1 seek=$((buffers[-2] + 48)) conv=notrunc status=none
load damaged.mlpd
log_has_problem "an unknown event" "^..damaged.mlpd: the event at byte $((buffers[-2] + 48)) cannot be read[^\"]*..$"
is "reading goes on after an unknown event" "$(row allocations ByHandle .count)" 4

# The format has no checksums, so a flipped bit may pass for data.
is_orderly() {
    [[ $1 = [13] ]] || [ "$1$2" = 01 ]
}
rounds=$([ "$EMULATOR" ] && echo 10 || echo 100)
is "each of $rounds cuts and flips ends in an orderly way" "$(damage_at_random plain.mlpd "$rounds" is_orderly)" ""

profile_with_stock Phases alloc,calls
is "the count of calls is mprof-report's" "$(query '[.calls[].calls] | add')" "$(real_report call | sed -n 's/^Total calls: //p')"
is "stacks come from the calls" "$(weight alloc-count 'Phases:MakeEarly \(\);Early$')" 100
is "each generation has as many collections as in mprof-report" "$(query '[.gc[].generation] | group_by(.) | map(length) | join(" ")')" \
    "$(real_report gc | sed -nE 's/.*collections: ([0-9]+),.*/\1/p' | xargs)"

profile_with_stock LockConvoy "alloc$([[ $(mono --version) = *"version 4."* ]] || echo ,monitor)"
is "lock waits are counted under their class" "$(row locks Ledger .contentions)" 20
at_least "lock waits have their stack" "$(weight lock 'LockConvoy:Read .*;Ledger$')" 1

plugins=$(domain_count 10)
profile_with_stock DomainReload alloc "$plugins"
is "names stay right after unloads" "$(weight alloc-count 'Plugin:Run .*;Widget$')" $((plugins * 1000))
is "every domain is listed" "$(query '[.domains[] | select(.name | startswith("plugin-"))] | length')" "$plugins"

if [ -z "$EMULATOR" ]; then # Mono's profiler takes minutes there
    profile_with_stock ThreadChurn alloc
    is "threads that shared an id are apart" "$(query '[.threads[].name | select(test("^(crowd|brief)-"))] | unique | length')" 1250
    has_objects Ticket 125000
    load stock.mlpd --thread=brief-999
    is "a thread with a reused id has only its own objects" "$(row allocations Ticket .count)" 100
fi

done_testing
