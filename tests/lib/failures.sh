# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $scratch
# Sourced by tap.sh: notices commands that fail where the test does not look at their status.
#
# In `is "none" "$(logprof dump x | grep -c y)" 0`, a decoder that crashes gives the expected value. So each failure is noted
# in a file, which subshells, pipelines and child processes can all reach. The next assertion then fails, and shows the note.

failures=$scratch/failures
: > "$failures"

# By default a sanitizer exits with 1, which would pass for an orderly refusal. This is ThreadSanitizer's status.
sanitizer_status=66
export ASAN_OPTIONS=${ASAN_OPTIONS:+$ASAN_OPTIONS:}exitcode=$sanitizer_status
export UBSAN_OPTIONS=${UBSAN_OPTIONS:+$UBSAN_OPTIONS:}exitcode=$sanitizer_status

# A command whose reader has left, as `head` does, dies of SIGPIPE. That is no failure.
sigpipe_status=141

note_failure() {
    echo "$*" >> "$failures"
}

# Prints the notes, and forgets them.
take_failures() {
    cat "$failures"
    : > "$failures"
}

# may_fail COMMAND...: within it, the decoder may exit with 1 or 2, and queries may find no report. Crashes are still noted.
may_fail() {
    TEST_MAY_FAIL=yes "$@"
}

# may_crash COMMAND...: within it, `run` expects its program to crash.
may_crash() {
    TEST_MAY_CRASH=yes "$@"
}

# checked COMMAND...: notes any status but 0. It is for tools other than the decoder whose output feeds an assertion.
checked() {
    "$@"
    local code=$?
    ((code == 0 || code == sigpipe_status)) || [ "${TEST_MAY_FAIL:-}" ] || note_failure "'$*' ended with status $code"
    return $code
}

# note_crash STATUS COMMAND...: notes a time-out, a sanitizer's report, and SIGILL, SIGTRAP, SIGABRT, SIGBUS, SIGFPE or SIGSEGV.
note_crash() {
    case $1 in
    124) note_failure "'${*:2}' timed out" ;;
    "$sanitizer_status") note_failure "'${*:2}' was stopped by a sanitizer" ;;
    13[2-6] | 139) [ "${TEST_MAY_CRASH:-}" ] || note_failure "'${*:2}' crashed with status $1" ;;
    esac
}

# A filter with a mistake prints nothing, which some assertions expect. With -e, statuses 1 and 4 are answers.
jq() {
    command jq "$@"
    local code=$?
    [[ $code != [235] ]] || [ "${TEST_MAY_FAIL:-}" ] || note_failure "'jq $*' ended with status $code"
    return $code
}

# provide_decoder NAME PROGRAM: like provide, and each run that gives no results is noted. Status 3 does give results, from a
# log that is cut short. `record` is not watched, because tests signal its process and its status is that of another program.
provide_decoder() {
    cat > "$scratch/bin/$1" << END
#!/bin/sh
[ "\${1:-}" != record ] || exec ${EMULATOR:-} '$2' "\$@"
${EMULATOR:-} '$2' "\$@"
status=\$?
case \$status,\${TEST_MAY_FAIL:-} in
0,* | 3,* | $sigpipe_status,* | [12],yes) ;;
*) printf '%s\n' "'$1 \$*' ended with status \$status" >> '$failures' ;;
esac
exit \$status
END
    chmod +x "$scratch/bin/$1"
}
