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
like "a log without its end" "$status $out" "^3 .*INCOMPLETE +no-end.log: the log was cut short.*1,000,000  Leaf"

head -c $((chunks[${#chunks[@]} / 2] + 90)) "$log" > half.log
load half.log
is "half a log: status 3, and not complete" "$? $(query .complete)" "3 false"
between "gives what it has" "$(row allocations Leaf .count)" 1 999999
for command in check dump "export --format=folded"; do
    # shellcheck disable=SC2086 # the command has arguments
    logprof $command half.log > printed 2>&1
    is "$command says so too" "$? $(grep -c 'half.log: the log was cut short' printed)" "3 1"
done

cp AllocSites.logprof flipped.log
printf 'XXXX' | dd of=flipped.log bs=1 seek=$((chunks[${#chunks[@]} / 2] + 20)) conv=notrunc status=none
load flipped.log
like "damage in the middle is located" "$? $(query .problems)" \
    "^3 .*damaged from byte ${chunks[${#chunks[@]} / 2]} to byte ${chunks[${#chunks[@]} / 2 + 1]}: 1 chunk"
is "and reading goes on after it" "$(query '.allocations | map(.bytes) | add > 40e6')" true

cat AllocSites.logprof AllocSites.logprof > double.log
run logprof check double.log
like "two logs in one file" "$status $out" "^3 .*after the end marker, from byte $size"

cp AllocSites.logprof headless.log
printf 'XXXX' | dd of=headless.log conv=notrunc status=none
load headless.log
like "damage to the first bytes" "$? $(row allocations Leaf .count) $(query .problems)" "^3 1000000 .*first bytes are damaged"
cp AllocSites.logprof newer.log
printf '\2' | dd of=newer.log bs=1 seek=8 conv=notrunc status=none
load newer.log
like "a later version with the same framing" "$? $(row allocations Leaf .count) $(query .problems)" "^3 1000000 .*format version 2"

is_told_or_harmless() {
    [[ $1 = [13] ]] || { [ "$1" = 0 ] && cmp -s whole.json mangled.json; }
}
profile Roots alloc,heapshot,callspec=program,gchandle 100
logprof report --json "$log" > whole.json
rounds=1000
[ -z "${QUICK:-}" ] || rounds=200
[ -z "$EMULATOR" ] || rounds=10
is "$rounds cuts and flips: no crash, hang or silent change" "$(jq .complete whole.json) [$(mangle "$log" "$rounds" is_told_or_harmless)]" "true []"
label=

echo "some text" > text.log
: > empty.log
for case in "text.log is not a logprof log" "empty.log is not a logprof log: it is empty"; do
    run logprof report "${case%% *}"
    like "$case" "$status [$out] $err" "^1 \[\] logprof: $case"
done
run logprof report absent.log
like "a missing file" "$status $err" "^1 logprof: cannot open absent.log: No such file"
run logprof report .
like "a folder" "$status $err" "^1 logprof: cannot read \.: Is a directory"

done_testing
