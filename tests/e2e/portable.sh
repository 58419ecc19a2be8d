#!/usr/bin/env bash
# A log from any CPU reads the same on any other. $NATIVE_LOGPROF is the build machine's decoder.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_part mono
[ -x "${NATIVE_LOGPROF:-}" ] || skip_all "there is no native build to compare with"
provide logprof-stub "$BUILD_DIR/logprof-stub"
EMULATOR='' provide_decoder native-logprof "$NATIVE_LOGPROF"

mkdir empty # so that names do not depend on which libraries each side has
logprof-stub --profile=logprof:alloc,calls,output=fresh.logprof demo > /dev/null
for log in fresh.logprof "$SOURCE_DIR"/tests/golden/*.logprof; do
    load "$log" --sysroot=empty
    is "${log##*/} is whole, unless it was killed" "$(query .complete)" "$([ -e "$log.tail" ] && echo false || echo true)"
    native-logprof report --json --sysroot=empty "$log" > native.json
    same_file "${log##*/} gives the same JSON here" native.json "$scratch/report.json"
done

done_testing
