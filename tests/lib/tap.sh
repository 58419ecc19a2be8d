# shellcheck shell=bash
# Sourced by every end-to-end test. It prints TAP, and leaves the test in an empty folder with
# `logprof` and `mono` on the PATH: the ones under test, behind $EMULATOR if there is one.

set -u
: "${BUILD_DIR:?run the tests with make check}" "${SOURCE_DIR:?}"
programs=$BUILD_DIR/tests/programs
export LC_ALL=C.UTF-8 LD_LIBRARY_PATH=$BUILD_DIR/module MONO_DEBUG=no-gdb-backtrace
unset MONO_ENV_OPTIONS
ulimit -c 0

test_count=0
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
mkdir "$scratch/bin" "$scratch/work"
PATH=$scratch/bin:$PATH
cd "$scratch/work" || exit 99

# provide NAME PROGRAM: makes a program for the target CPU a command.
provide() {
    printf '#!/bin/sh\nexec %s '\''%s'\'' "$@"\n' "${EMULATOR:-}" "$2" > "$scratch/bin/$1"
    chmod +x "$scratch/bin/$1"
}
provide logprof "$BUILD_DIR/logprof"
provide mono "$MONO"

# Emulated with QUICK set, as by scripts/check without --full, the slowest tests take smaller inputs.
is_brief() {
    [ -n "$EMULATOR" ] && [ -n "${QUICK:-}" ]
}

# domains COUNT: how many to load and unload. Emulated, each takes seconds.
domains() {
    if is_brief; then echo 2; else echo "$1"; fi
}

# For tests of the recorder whose logs an emulated decoder would take minutes to read.
decode_quickly() {
    ! is_brief || [ -z "${NATIVE_LOGPROF:-}" ] || EMULATOR='' provide logprof "$NATIVE_LOGPROF"
}

skip_all() {
    echo "1..0 # SKIP $1"
    exit 0
}

skip() {
    echo "ok $((++test_count)) - $1 # SKIP $2"
}

# The last line of every test. Without it, the harness reports a test that ended early.
done_testing() {
    echo "1..$test_count"
}

need_tool() {
    command -v "$1" > /dev/null || skip_all "$1 is not installed"
}
need_tool jq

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

# report_result STATUS DESCRIPTION DIAGNOSIS
report_result() {
    if [ "$1" -eq 0 ]; then
        echo "ok $((++test_count)) - ${label:+$label: }$2"
    else
        echo "not ok $((++test_count)) - ${label:+$label: }$2"
        printf '%s\n' "$3" | head -n 40 | cut -c 1-2000 | sed 's/^/#   /'
    fi
}

# is DESCRIPTION ACTUAL EXPECTED
is() {
    local differs=0
    [ "$2" = "$3" ] || differs=1
    report_result $differs "$1" "got:      $2"$'\n'"expected: $3"
}

# like DESCRIPTION TEXT EXTENDED_REGEX
like() {
    local differs=0
    [[ $2 =~ $3 ]] || differs=1
    report_result $differs "$1" "pattern: $3"$'\n'"text: $2"
}

# between DESCRIPTION NUMBER LOW HIGH
between() {
    jq -en --argjson low "$3" --argjson high "$4" --arg number "$2" \
        '$number | tonumber | . >= $low and . <= $high' > /dev/null 2>&1
    report_result $? "$1" "'$2' is not between $3 and $4"
}

# run COMMAND...: sets $out, $err and $status.
# shellcheck disable=SC2034 # the tests read them
run() {
    { timeout -k 5 "${TEST_TIMEOUT:-300}" "$@" > "$scratch/out" 2> "$scratch/err"; } 2> /dev/null
    status=$?
    out=$(cat "$scratch/out")
    err=$(cat "$scratch/err")
}

# await COMMAND...: waits until it succeeds. After a minute it gives up, and leaves it to the next check to fail.
await() {
    local deadline=$((SECONDS + 60))
    until "$@" > /dev/null 2>&1; do
        ((SECONDS < deadline)) || return 1
        sleep 0.05
    done
}

has_ended() {
    ! kill -0 "$1"
}

# reap PID: waits for a background job, and returns its status. One that hangs for a minute is killed, with a note.
reap() {
    await has_ended "$1" || { echo "# process $1 hung" && kill -KILL "$1"; }
    wait "$1"
} 2> /dev/null

# load LOG [REPORT_OPTION...]: makes LOG the subject of the queries below.
load() {
    log=$1
    logprof report --json "${@:2}" "$log" > "$scratch/report.json"
}

# profile PROGRAM OPTIONS [ARGUMENT...]: runs a test program under the module, and loads its log.
profile() {
    label=$1${variant:+ ($variant)}
    rm -f "$1.logprof"
    run mono "--profile=logprof:output=$1.logprof,$2" "$programs/$1.exe" "${@:3}"
    load "$1.logprof"
}

# ran_unharmed OUTPUT [STATUS]
ran_unharmed() {
    is "output and exit status are unchanged" "$status [$out] [$err]" "${2:-0} [$1] []"
    is "the log is complete" "$(query '[.complete, .lost_events]')" "[true,0]"
}

query() {
    jq -rc "$@" "$scratch/report.json"
}

# row LIST NAME KEYS: those keys of the rows for that class or method.
row() {
    query --arg name "$2" "[.$1[] | select((.class // .method) == \$name) | $3] | join(\" \")"
}

# heap OPTION... JQ_FILTER
heap() {
    logprof heap --json "${@:1:$#-1}" "$log" 2> /dev/null | jq -rc "${*: -1}"
}

folded() {
    logprof export --format=folded --kind="$1" "${@:2}" "$log" 2> /dev/null
}

# weight KIND EXTENDED_REGEX: the sum over the folded stacks that match.
weight() {
    folded "$1" | pattern=$2 awk '
        { weight = $NF; sub(/ [0-9]+$/, "") }
        $0 ~ ENVIRON["pattern"] { sum += weight }
        END { printf "%.0f\n", sum }'
}

# mangle LOG ROUNDS JUDGE: cuts it, or flips a bit in it, at seeded places, and reports on the result under a cap on time
# and memory. Prints the rounds that JUDGE turns down; it gets the exit status and whether a bit was flipped.
mangle() {
    local round at flipped bytes cap=(prlimit --as=500000000 --cpu=10)
    [ -z "$EMULATOR" ] || cap=(timeout 100) # QEMU itself would not fit
    mapfile -t bytes < <(od -An -v -tu1 -w1 "$1")
    RANDOM=6
    for ((round = 0; round < $2; round++)); do
        at=$(((RANDOM << 15 | RANDOM) % ${#bytes[@]}))
        head -c $at "$1" > mangled.log
        if ((round % 2)); then
            printf -v flipped '\\x%02x' $((bytes[at] ^ 1 << RANDOM % 8))
            { printf %b "$flipped"; tail -c +$((at + 2)) "$1"; } >> mangled.log
        fi
        "${cap[@]}" logprof report --json mangled.log > mangled.json 2> /dev/null
        status=$?
        "$3" $status $((round % 2)) || echo "round $round, byte $at: status $status"
    done
}

# The jq expression for a key of one method's row in a list.
of_method() {
    echo "(.$1[] | select(.method == \"$2\") | .$3)"
}

# share KIND PART WHOLE: the weight of the stacks that match PART, over that of those matching WHOLE.
share() {
    jq -n "$(weight "$1" "$2") / $(weight "$1" "$3")" 2> /dev/null
}
