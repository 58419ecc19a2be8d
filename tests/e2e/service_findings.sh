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
    like "$2 in $3 is among the first three findings, with its line" \
        "$(query '.findings[:3][] | "\(.problem) \(.file // "" | sub(".*/"; "")):\(.line) \(.text)"')" \
        "(^|"$'\n'")$2 $(guilty_line "$1") [^"$'\n'"]*$3"
}

# Waiting for a CPU is true of a busy test machine, and a short run is mostly start-up. Neither is said of the service's code.
is_healthy() {
    serves books
    is "no alarm is raised" \
        "$(query '.findings[] | select(.remark or (.problem | IN("cpu-wait", "cpu-throttled", "jit-startup")) | not) | .text')" ""
}

for host in aspnetcore mono; do
    label=$host
    if ! can_run_bookshop $host; then
        skip "the service on $host" "that host is not installed"
        continue
    fi
    succeeds "the service builds" build_bookshop $host
    # The first run fills the database, so that the others do not.
    [ $host = mono ] || succeeds "the service makes its database" record_bookshop $host seed.logprof

    is_healthy
    finds search hot-method Catalog:Search
    finds invoices heavy-allocation Invoices:Render
    finds reserve lock-convoy Stock:Reserve
    finds coupons exception-storm Coupons:LookUpAsync
    finds sales induced-gc Sales:Total
    # Needless queries cost both time and garbage. A busy machine stretches the pauses, and so decides which is more.
    [ $host = mono ] || finds orders '(hot-method|heavy-allocation)' OrderHistory:SummarizeAsync
done

done_testing
