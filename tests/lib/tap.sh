# shellcheck shell=bash
# Sourced by every end-to-end test. It leaves the test in an empty folder with `logprof` and `mono` on the PATH: the ones
# under test, behind $EMULATOR if there is one. This file runs commands; the three that it sources have the other helpers.

set -u
: "${BUILD_DIR:?run the tests with make check}" "${SOURCE_DIR:?}"
programs=$BUILD_DIR/tests/programs
export LC_ALL=C.UTF-8 LD_LIBRARY_PATH=$BUILD_DIR/module MONO_DEBUG=no-gdb-backtrace
unset MONO_ENV_OPTIONS
ulimit -c 0

scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/work"
PATH=$scratch/bin:$PATH
cd "$scratch/work" || exit 99

# shellcheck source=tests/lib/failures.sh
. "$SOURCE_DIR/tests/lib/failures.sh"
# shellcheck source=tests/lib/assertions.sh
. "$SOURCE_DIR/tests/lib/assertions.sh"
# shellcheck source=tests/lib/logs.sh
. "$SOURCE_DIR/tests/lib/logs.sh"

# provide NAME PROGRAM [FLAGS]: makes a program for the target CPU a command.
provide() {
    printf '#!/bin/sh\nexec %s '\''%s'\'' %s "$@"\n' "${EMULATOR:-}" "$2" "${3:-}" > "$scratch/bin/$1"
    chmod +x "$scratch/bin/$1"
}
provide_decoder logprof "$BUILD_DIR/logprof"
provide mono "$MONO" "${MONO_FLAGS:-}"

# `without_room_in_files COMMAND...` runs it under `ulimit -f 0`. Its output passes through pipes, to which that does not apply.
cat > "$scratch/bin/without_room_in_files" << 'END'
#!/usr/bin/env bash
set -o pipefail
{ prlimit --fsize=0 "$@" 2>&1 >&3 | cat >&2; } 3>&1 | cat
END
chmod +x "$scratch/bin/without_room_in_files"

# Behind an emulator with QUICK set, as in .ci/run, the slowest tests take smaller inputs.
is_quick_emulation() {
    [ -n "$EMULATOR" ] && [ -n "${QUICK:-}" ]
}

# domain_count COUNT: how many domains a program is to load and unload. Emulated, each takes seconds.
domain_count() {
    if is_quick_emulation; then echo 2; else echo "$1"; fi
}

# Reads logs with the build machine's decoder. It is for tests of the recorder whose logs an emulated one would take minutes to read.
decode_quickly() {
    ! is_quick_emulation || [ -z "${NATIVE_LOGPROF:-}" ] || EMULATOR='' provide_decoder logprof "$NATIVE_LOGPROF"
}

need_tool() {
    type -P "$1" > /dev/null || skip_all "$1 is not installed"
}
need_tool jq

# Whether the scripts in tests/consumers can drive Chromium.
has_browser() {
    [ -z "$EMULATOR" ] && type -P node > /dev/null && type -P chromium > /dev/null && [ -d "$SOURCE_DIR/node_modules/playwright-core" ]
}

# has_part recorder|decoder|mono: whether configure left it in.
has_part() {
    [[ " $PARTS " == *" $1 "* ]]
}

need_part() {
    has_part "$1" || skip_all "the part '$1' is not built"
}

need_mono() {
    need_part mono
    if [ -z "$MONO" ] || [ -z "$MCS" ]; then skip_all "mono and mcs are not both installed"; fi
}

# run COMMAND...: sets $out, $err and $status, which the test is to check. A crash or a time-out fails the next assertion.
run() {
    { may_fail timeout -k 5 "${TEST_TIMEOUT:-300}" "$@" > "$scratch/out" 2> "$scratch/err"; } 2> /dev/null
    status=$?
    note_crash $status "$@"
    out=$(cat "$scratch/out")
    err=$(cat "$scratch/err")
}

# await COMMAND...: waits until it succeeds. After a minute it gives up, which fails the next assertion.
await() {
    local deadline=$((SECONDS + ${AWAIT_TIMEOUT:-60}))
    until may_fail "$@" > /dev/null 2>&1; do
        ((SECONDS < deadline)) || { note_failure "gave up waiting for '$*'"; return 1; }
        sleep 0.05
    done
}

has_ended() {
    ! kill -0 "$1"
}

# reap PID: waits for a background job, and returns its status. One that hangs for a minute is killed.
reap() {
    await has_ended "$1" || kill -KILL "$1"
    wait "$1"
} 2> /dev/null
