#!/usr/bin/env bash
# What a log states about itself: its settings, labels, host and recording id.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
decode_quickly
hello=$BUILD_DIR/tests/workloads/hello.exe

# record_hello OPTIONS
record_hello() {
    run mono "--profile=logprof:output=hello.log,$1" "$hello"
    load hello.log
}

record_hello ""
is "the defaults are stated" "$(query -S '.logs[0].settings')" '{"exception":"","gc":"","jit":"","maxframes":"512","monitor":"","sample":"100"}'
is "the host is stated" "$(query '.logs[0].host')" "$(uname -n)"
like "the report names the host" "$(logprof report hello.log)" "on host $(uname -n)"
first_id=$(query '.logs[0].recording')
like "the recording has an id" "$first_id" '^[0-9a-f]{16}$'

record_hello "NODEFAULTS, Sample=50,sample=70,alloc-sample=64K,monitor,nomonitor,callspec='program, -T:Log',calldepth=3,heapshot=1.5s"
is "settings are stated as they have settled" "$(query -S '.logs[0].settings')" \
    '{"alloc-sample":"65536","calldepth":"3","calls":"","callspec":"program,-T:Log","gc":"","heapshot":"1500ms","maxframes":"512","sample":"70"}'
succeeds "another run has another id" test "$(query '.logs[0].recording')" != "$first_id"

record_hello "label=version=1,LABEL = zone = eu west ,label=version=1.4,label='note=a,b=\"c\"',label=empty="
is "labels keep their text" "$(query -S '.logs[0].labels | del(.version)')" '{"empty":"","note":"a,b=\"c\"","zone":"eu west"}'
is "the last label with a key holds" "$(query '.logs[0].labels.version')" 1.4
like "diff shows the labels" "$(logprof diff hello.log hello.log)" "Labels +version=1.4, zone=eu west"
is "diff's JSON has them" "$(logprof diff --json hello.log hello.log | jq -r .before.labels.zone)" "eu west"
record_hello $'label=colour=\e[31m'
is "a label cannot act on the terminal" "$(logprof report hello.log | grep -c $'\e')" 0

for bad in label=version "label==1" "label=a b=1" "label=$(printf 'k%.0s' {1..65})=1"; do
    run mono "--profile=logprof:$bad" "$hello"
    refused "[${bad:0:20}]" 2 "for option 'label'; give KEY=VALUE"
done
run mono "--profile=logprof:label=k=$(printf 'v%.0s' {1..257})" "$hello"
refused "a long value" 2 "up to 256 bytes"
run mono "--profile=logprof:$(printf 'label=k%d=v,' {1..33})" "$hello"
refused "33 labels" 2 "at most 32 labels"

# shellcheck disable=SC2016 # the inner shell expands it
run logprof record -o both.log -- sh -c 'mono "$0"; mono "$0"' "$hello"
logprof report --json both.log* > "$scratch/report.json"
is "record has written two logs" "$(query '.logs | length')" 2
is "they have one id" "$(query '[.logs[].recording] | unique | length')" 1
first_id=$(query '.logs[0].recording')
run logprof record -o other.log -- mono "$hello"
load other.log
succeeds "another record has another id" test "$(query '.logs[0].recording')" != "$first_id"

run mono --profile=logprof:output=rotated.log,rotate=100ms,label=zone=eu "$programs/Service.exe" < <(await test -e rotated.log.piece-000002)
load rotated.log.piece-000002
is "a piece states the labels by itself" "$(query '.logs[0].labels.zone')" eu
is "a piece states the settings by itself" "$(query '.logs[0].settings.rotate')" 100ms

done_testing
