#!/usr/bin/env bash
# Logs that are cut or damaged, and files that are no logs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

profile AllocSites alloc
label=
size=$(stat -c %s "$log")
mapfile -t chunks < <(LC_ALL=C grep -obUaP '\xC1LPC' "$log" | LC_ALL=C cut -d : -f 1)

head -c $((chunks[-1] + 10)) "$log" > no-end.log
run logprof report no-end.log
exits_showing "a log without its end" 3 "INCOMPLETE +no-end.log: the log was cut short.*1,000,000  Leaf"

head -c $((chunks[${#chunks[@]} / 2] + 90)) "$log" > half.log
load half.log
is "half a log: the report's exit status is 3" "$load_status" 3
is "half a log is not complete" "$(query .complete)" false
between "half a log gives the objects that it has" "$(row allocations Leaf .count)" 1 999999
for command in check dump "export --format=folded"; do
    # shellcheck disable=SC2086 # the command has arguments
    logprof $command half.log > printed 2>&1
    is "$command of half a log exits with 3" $? 3
    is "$command says once that the log was cut short" "$(grep -c 'half.log: the log was cut short' printed)" 1
done

cp AllocSites.logprof flipped.log
printf 'XXXX' | dd of=flipped.log bs=1 seek=$((chunks[${#chunks[@]} / 2] + 20)) conv=notrunc status=none
load flipped.log
log_has_problem "damage in the middle" "damaged from byte ${chunks[${#chunks[@]} / 2]} to byte ${chunks[${#chunks[@]} / 2 + 1]}: 1 chunk"
is "reading goes on after the damage" "$(query '.allocations | map(.bytes) | add > 40e6')" true

cat AllocSites.logprof AllocSites.logprof > double.log
run logprof check double.log
exits_showing "two logs in one file" 3 "after the end marker, from byte $size"

cp AllocSites.logprof headless.log
printf 'XXXX' | dd of=headless.log conv=notrunc status=none
load headless.log
log_has_problem "damage to the first bytes" "first bytes are damaged"
is "damage to the first bytes loses no object" "$(row allocations Leaf .count)" 1000000
cp AllocSites.logprof newer.log
printf '\2' | dd of=newer.log bs=1 seek=8 conv=notrunc status=none
load newer.log
log_has_problem "a later version with the same framing" "format version 2"
is "a later version with the same framing loses no object" "$(row allocations Leaf .count)" 1000000

is_told_or_harmless() {
    [[ $1 = [13] ]] || { [ "$1" = 0 ] && cmp -s whole.json damaged.json; }
}
profile Roots alloc,heapshot,callspec=program,gchandle 100
logprof report --json "$log" > whole.json
rounds=1000
[ -z "${QUICK:-}" ] || rounds=200
[ -z "$EMULATOR" ] || rounds=10
is "the log is complete before the damage" "$(jq .complete whole.json)" true
is "each of $rounds cuts and flips is reported, or changes nothing" "$(damage_at_random "$log" "$rounds" is_told_or_harmless)" ""
label=

echo "some text" > text.log
: > empty.log
for case in "text.log is not a logprof log" "empty.log is not a logprof log: it is empty"; do
    run logprof report "${case%% *}"
    exits_saying "$case" 1 "^logprof: $case"
    prints_nothing "$case"
done
run logprof report absent.log
exits_saying "a missing file" 1 "^logprof: cannot open absent.log: No such file"
run logprof report .
exits_saying "a folder" 1 "^logprof: cannot read \.: Is a directory"

done_testing
