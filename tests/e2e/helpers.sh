#!/usr/bin/env bash
# The helpers in tests/lib fail when the command under test fails, even where its missing output is the value that is expected.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
[ -z "$EMULATOR" ] || skip_all "the helpers are the same for every CPU"
golden=$SOURCE_DIR/tests/golden/v1-stub-x86_64.logprof

# stand_in NAME CODE: makes a script that is to take the decoder's place.
stand_in() {
    printf '#!/bin/sh\n%s\n' "$2" > "$1"
    chmod +x "$1"
}
stand_in works "exec '$BUILD_DIR/logprof' \"\$@\""
stand_in crashes 'kill -SEGV $$'
stand_in crashes-after-its-output "'$BUILD_DIR/logprof' \"\$@\"; kill -ABRT \$\$"
stand_in refuses 'exit 1'
# It exits as the sanitizers do: with the last exitcode= in their options, or else with 1.
stand_in trips-a-sanitizer 'case $ASAN_OPTIONS in *exitcode=*) exit "${ASAN_OPTIONS##*exitcode=}" ;; esac; exit 1'

# tap_of DECODER CODE: what a test prints that runs CODE with that decoder, and with $log set to a good log.
tap_of() {
    DECODER=$PWD/$1 log=$golden bash -c '. "$SOURCE_DIR/tests/lib/tap.sh"
        provide_decoder logprof "$DECODER"
        eval "$0"
        done_testing' "$2" 2> /dev/null
}

# first_result DECODER CODE: "ok" or "not ok".
first_result() {
    tap_of "$@" | sed -nE 's/^(ok|not ok) 1 .*/\1/p'
}

# Each of these expects a value that a decoder also gives by printing nothing.
while IFS='|' read -r label code; do
    is "passes with a decoder that works" "$(first_result works "$code")" ok
    for decoder in crashes crashes-after-its-output trips-a-sanitizer refuses; do
        is "fails with a decoder that ${decoder//-/ }" "$(first_result $decoder "$code")" "not ok"
    done
    is "fails if the log is missing" "$(first_result works "log=absent; $code")" "not ok"
done << 'END'
weight|is none "$(weight alloc-count Absent)" 0
weight in a range|between none "$(weight alloc-count Absent)" 0 10
folded|is none "$(folded alloc-count | grep -c Absent)" 0
row|load "$log"; is none "$(row allocations Absent .count)" ""
query|load "$log"; is none "$(query '.problems[]')" ""
a pipeline|is none "$(logprof dump "$log" | awk '/Absent/' | wc -l)" 0
a child process|is none "$(sh -c 'logprof dump "$0" | grep Absent' "$log")" ""
a file|logprof report "$log" > text; is none "$(grep -c Absent text)" 0
END

label=
is "heap fails with a decoder that crashes" "$(first_result crashes 'is none "$(heap ".paths[]")" ""')" "not ok"
is "weight prints no number after a crash" "$(tap_of crashes 'echo "sum [$(weight cpu .)]"' | grep '^sum')" "sum []"
is "each query fails after a load that failed" \
    "$(tap_of crashes 'load "$log"; is first "$(query .x)" ""; is second "$(query .x)" ""' | grep -c '^not ok')" 2
like "the failure names the command" "$(tap_of crashes 'is none "$(logprof dump x)" ""')" "'logprof dump x' ended with status 139"
is "a failure is held against one assertion" "$(tap_of crashes 'logprof dump x; is first 1 1; is second 1 1' | grep -c '^not ok')" 1
is "a failure after the last assertion fails the test" "$(first_result crashes 'logprof dump x')" "not ok"
is "a failure is not hidden by skipping the test" "$(first_result crashes 'logprof dump x; skip_all "no reason"')" "not ok"

is "run leaves a refusal to the test" "$(first_result refuses 'run logprof dump x; exits refusal 1')" ok
for decoder in crashes trips-a-sanitizer; do
    is "run fails with a decoder that ${decoder//-/ }" "$(first_result $decoder 'run logprof dump x; prints_nothing dump')" "not ok"
    is "run fails with a record command that ${decoder//-/ }" "$(first_result $decoder 'run logprof record x; says_nothing record')" "not ok"
    is "may_fail does not excuse a decoder that ${decoder//-/ }" "$(first_result $decoder 'may_fail logprof dump x; is same 1 1')" "not ok"
done
is "may_crash lets a program crash" "$(first_result crashes 'may_crash run "$DECODER"; exits crash 139')" ok

while IFS='|' read -r description code; do
    is "$description" "$(first_result works "$code")" "not ok"
done << 'END'
run fails when its command times out|TEST_TIMEOUT=0.1 run sleep 100; prints_nothing sleep
await fails when it gives up|AWAIT_TIMEOUT=0 await false; is same 1 1
a jq filter with a mistake fails|load "$log"; is none "$(query '.arch[]')" ""
checked fails with its command|is none "$(checked false | wc -l)" 0
same_file fails if a file is missing|echo text > expected; same_file same absent expected
same_file fails if both files are empty|touch got expected; same_file same got expected
says_one_line fails without a line|run true; says_one_line true
damage_at_random fails without a log|is none "$(damage_at_random absent 2 true)" ""
END

done_testing
