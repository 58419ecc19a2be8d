#!/usr/bin/env bash
# With the option `service` and under wrk, the findings name each way of waiting that is planted in the bookshop in tests/services.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
# shellcheck source=tests/lib/bookshop.sh
. "$SOURCE_DIR/tests/lib/bookshop.sh"
need_part recorder
[ -z "$EMULATOR" ] || skip_all "an emulator changes what is slow"
need_tool wrk

# record_flood PATH=CLIENTS...: loads all of them at once for two seconds, after one request that has the code compiled.
record_flood() {
    local load job jobs=() failed=0
    start_bookshop "$host" -o run.logprof -e service && ask_web_service "${1%=*}" > /dev/null || failed=1
    for load; do
        flood_web_service "${load%=*}" "${load#*=}" 2 &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job" || failed=1
    done
    stop_bookshop || failed=1
    ((!failed)) || cat service.err >&2
    return $failed
}

serves() {
    label="$host, /${1%%/*}"
    succeeds "the service answers" record_flood "$@"
    load run.logprof
    log_is_whole "the recording"
}

# finds PROBLEM ENDPOINT METHOD: for the guilty lines of that endpoint.
finds() {
    like "$1 in $3 is among the first three findings, with its line" \
        "$(query '.findings[:3][] | "\(.problem) \(.file // "" | sub(".*/"; "")):\(.line) \(.text)"')" \
        "(^|"$'\n'")$1 ($(guilty_line "$2" | paste -sd '|')) [^"$'\n'"]*$3"
}

# has_route PROBLEM ROUTE_REGEX
has_route() {
    like "that finding has its route" "$(query --arg problem "$1" 'first(.findings[] | select(.problem == $problem)) | .route')" "^GET $2/[{][a-z]+[}]$"
}

for host in aspnetcore mono; do
    label=$host
    if ! can_run_bookshop $host; then
        skip "the service on $host" "that host is not installed"
        continue
    fi
    succeeds "the service builds" build_bookshop $host

    serves prices/1=64
    finds sync-over-async prices Prices:InEuros
    has_route sync-over-async /prices
    finds pool-starvation prices Prices:InEuros
    serves audit/1=1 stock/1=6
    finds lock-holder audit Stock:Audit
    serves transfer/1=1 transfer/2=1
    finds deadlock transfer 'Accounts:(Pay|Refund)'
    [ $host = aspnetcore ] || continue

    serves shipping/1=16
    finds request-queue shipping Shipping:QuoteAsync
    has_route request-queue /shipping
    serves reviews/1=8
    finds slow-dependency reviews Reviews:LatestAsync
    serves basket/1=4
    finds sequential-calls basket Basket:CountAvailableAsync
    serves books/1=4
    is "a healthy route has no finding about waiting" \
        "$(query '.findings[] | select(.section | IN("requests", "awaits", "waits", "pool")) | select(.remark | not) | .text')" ""
done

done_testing
