#!/usr/bin/env bash
# With the default options, the findings name each problem of the service in tests/services that those options can see.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
# shellcheck source=tests/lib/bookshop.sh
. "$SOURCE_DIR/tests/lib/bookshop.sh"
need_part recorder
[ -z "$EMULATOR" ] || skip_all "an emulator changes what is slow"
need_tool curl

# serves ENDPOINT: records a run under that endpoint's load, and loads the log.
serves() {
    label="$host, /$1"
    succeeds "the service answers every request" record_bookshop "$host" "$1.logprof" "$1"
    load "$1.logprof"
    log_is_whole "the recording"
}

# finds ENDPOINT PROBLEM_REGEX METHOD
finds() {
    serves "$1"
    finds_guilty_line "$2" "$1" "$3"
}

# Waiting for a CPU is true of a busy test machine, and a short run is mostly start-up. Neither is said of the service's code.
is_healthy() {
    serves books
    is "no alarm is raised" \
        "$(query '.findings[] | select(.remark or (.problem | IN("cpu-wait", "cpu-throttled", "jit-startup")) | not) | .text')" ""
}

check_service() {
    # The first run fills the database, so that the others do not.
    [ "$host" = mono ] || succeeds "the service makes its database" record_bookshop "$host" seed.logprof

    is_healthy
    finds search hot-method Catalog:Search
    finds invoices heavy-allocation Invoices:Render
    finds reserve lock-convoy Stock:Reserve
    finds coupons exception-storm Coupons:LookUpAsync
    finds sales induced-gc Sales:Total
    # Needless queries cost both time and garbage. A busy machine stretches the pauses, and so decides which is more.
    [ "$host" = mono ] || finds orders '(hot-method|heavy-allocation)' OrderHistory:SummarizeAsync
}

on_each_bookshop_host check_service
done_testing
