#!/usr/bin/env bash
# The option exception-messages: what it counts, how odd messages show, and where messages never go.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly

# record OPTIONS [ARGUMENT]
record() {
    rm -f run.log
    run profiled "output=run.log,$1" "${program[@]}" "${@:2}"
    exits_printing "[$1]: none of the program's code is run for a message" 0 "reads of Message: 0"
    load run.log
}

# messages CLASS: as JSON, in ASCII.
messages() {
    query -a --arg class "$1" '[.exception_messages[] | select(.class == $class).messages[] | [.count, .message]]'
}

check_messages() {
    choose Complaints
    record "nodefaults, Exception-Messages"
    is "each throw counts under its message, and no rethrow does" "$(messages Refusal)" '[[34,"secret card 4111"],[9,"too late"],[2,"out of stock"]]'
    is "odd messages stay text, and long ones are cut at a whole character" "$(messages Oddity)" \
        '[[7,"out of stock"],[6,"one\r\n\u001b[2J\"two\" </script> %s"],[5,"Gr\u00fc\u00dfe \u20ac \ud83d\ude00 \ufffd"],'"\
[4,\"$(printf 'x%.0s' {1..299})...\"],[3,\"$(printf 'z%.0s' {1..300})\"],[2,\"before...\"]]"
    is "an exception without a message has none" "$(row exceptions Speechless .count) $(messages Speechless)" "3 []"
    is "an overridden Message gives what the constructor got" "$(messages Computed)" '[[3,"as given"]]'
}

check_outputs() {
    local format
    like "the default report has the commonest" "$(logprof report run.log)" $'\n  Refusal, 2 of 3 messages\n +34  "secret card 4111"\n +9  "too late"\n'
    like "control characters do not reach the terminal" "$(logprof report --section=exceptions run.log)" ' 6  "one\\x0d\\x0a\\x1b\[2J"two" </script> %s"'
    for filter in --thread=clerk --name=:Clerk; do
        load run.log $filter
        is "$filter applies to messages" "$(messages Refusal) $(messages Oddity)" '[[4,"secret card 4111"]] []'
    done
    load run.log --time=1000-1001
    is "so does a time range" "$(query .exception_messages)" "[]"

    for format in folded chrome speedscope pprof mlpd html; do
        logprof export --format=$format --kind=exception --with-arguments -o shared.$format run.log
        if [ $format = html ]; then
            sed -n 's/^<script id="data"[^>]*>\([^<]*\)<.*/\1/p' shared.html | base64 -d | gunzip > unpacked
        else
            gzip -dcf < shared.$format > unpacked
        fi
        is "the $format export has the class, but not the message" "$(grep -aoE 'Refusal|secret' unpacked | sort -u)" Refusal
    done
    is "so has diff" "$(logprof diff --json --kind=exception run.log <(logprof export --format=mlpd -o - run.log) 2>&1 | grep -oE 'Refusal|secret' | sort -u)" Refusal

    record ""
    is "by default no message is recorded" "$(logprof dump run.log | grep -oE 'Refusal|secret' | sort -u)" Refusal
}

check_flood() {
    record nodefaults,exception-messages flood
    is "early and late messages outlast a flood of different ones" "$(messages Refusal | jq -c '.[0]') $(messages Flood | jq -c '.[0]')" \
        '[34,"secret card 4111"] [50,"latecomer"]'
    between "their number is bounded" "$(messages Flood | jq length)" 2 20000
    like "the report says that some were dropped" "$(query .notes)" "too many different messages"
}

check_runtime() {
    check_messages
    [ "$runtime" = mono ] && [ -z "$EMULATOR" ] || return 0
    check_outputs
    check_flood
}
on_each_runtime check_runtime

done_testing
