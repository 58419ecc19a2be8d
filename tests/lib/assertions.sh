# shellcheck shell=bash
# shellcheck disable=SC2154 # run sets $status, $out and $err
# Sourced by tap.sh: assertions, which print TAP. Each checks one fact, and its description says which.
# A helper that checks several facts makes one assertion for each. $label, if set, comes before every description.

test_count=0

# report_result STATUS DESCRIPTION DIAGNOSIS: passes if STATUS is 0 and no command has failed since the last assertion.
report_result() {
    if [ "$1" -eq 0 ] && [ ! -s "$failures" ]; then
        echo "ok $((++test_count)) - ${label:+$label: }$2"
    else
        echo "not ok $((++test_count)) - ${label:+$label: }$2"
        { take_failures; printf '%s\n' "$3"; } | head -n 40 | cut -c 1-2000 | sed 's/^/#   /'
    fi
}

skip() {
    echo "ok $((++test_count)) - $1 # SKIP $2"
}

# The last line of every test. Without it, the harness reports a test that ended early.
done_testing() {
    [ ! -s "$failures" ] || label='' report_result 1 "no command fails after the last assertion" ""
    echo "1..$test_count"
}

skip_all() {
    if [ -s "$failures" ]; then done_testing; else echo "1..0 # SKIP $1"; fi
    exit 0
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
    command jq -en --argjson low "$3" --argjson high "$4" --arg number "$2" \
        '$number | tonumber | . >= $low and . <= $high' > /dev/null 2>&1
    report_result $? "$1" "'$2' is not between $3 and $4"
}

# at_least DESCRIPTION NUMBER LOW
at_least() {
    between "$1" "$2" "$3" 1e300
}

# succeeds DESCRIPTION COMMAND...
succeeds() {
    local printed
    printed=$("${@:2}" 2>&1)
    report_result $? "$1" "'${*:2}' failed"$'\n'"$printed"
}

# same_file DESCRIPTION FILE EXPECTED_FILE: fails too if either is missing, or if both are empty.
same_file() {
    local differences
    differences=$(diff "$2" "$3" 2>&1) && [ -s "$3" ]
    report_result $? "$1" "${differences:-$2 and $3 are both empty}"
}

# The rest are about the last `run`. Their DESCRIPTION names the case, and they add the fact to it.

# exits DESCRIPTION STATUS
exits() {
    local differs=0
    [ "$status" = "$2" ] || differs=1
    report_result $differs "$1: the exit status is $2" "got: $status"$'\n'"${err:-}"
}

# exits_printing DESCRIPTION STATUS OUTPUT
exits_printing() {
    exits "$1" "$2"
    is "$1: standard output is as expected" "$out" "$3"
}

# exits_showing DESCRIPTION STATUS OUTPUT_REGEX
exits_showing() {
    exits "$1" "$2"
    like "$1: standard output shows it" "$out" "$3"
}

# exits_saying DESCRIPTION STATUS MESSAGE_REGEX
exits_saying() {
    exits "$1" "$2"
    like "$1: standard error tells of it" "$err" "$3"
}

prints_nothing() {
    is "$1: standard output is empty" "$out" ""
}

says_nothing() {
    is "$1: standard error is empty" "$err" ""
}

says_one_line() {
    like "$1: standard error has one line" "$err" $'^[^\n]+$'
}

# refused DESCRIPTION STATUS MESSAGE_REGEX: with one line on standard error, and nothing else.
refused() {
    exits_saying "$@"
    says_one_line "$1"
    prints_nothing "$1"
}
