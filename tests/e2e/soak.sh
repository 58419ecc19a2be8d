#!/usr/bin/env bash
# Everything on at once, over and over. scripts/soak sets SOAK_RUNS for the long version.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

suspends=(hybrid preemptive)
for ((number = 1; number <= ${SOAK_RUNS:-$(is_quick_emulation && echo 2 || echo 3)}; number++)); do
    export MONO_THREADS_SUSPEND=${suspends[number % 2]}
    wall=$([ $((number % 4)) -lt 2 ] || echo ,sample-real=200)
    TEST_TIMEOUT=120 variant="run $number, $MONO_THREADS_SUSPEND$wall" profile Soak "service,sample=1000,alloc,calls,exception-messages,label=run=$number$wall"
    exits_printing "the program" 0 "morsels 8000, faults 800"
    says_nothing "the program"
    is "the log is complete" "$(query .complete)" true
    has_objects Morsel 8000
done

done_testing
