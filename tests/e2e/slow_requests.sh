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

# has_route PROBLEM ROUTE_REGEX
has_route() {
    like "that finding has its route" "$(query --arg problem "$1" 'first(.findings[] | select(.problem == $problem)) | .route')" "^GET $2/[{][a-z]+[}]$"
}

check_service() {
    serves prices/1=64
    finds_guilty_line sync-over-async prices Prices:InEuros
    has_route sync-over-async /prices
    finds_guilty_line pool-starvation prices Prices:InEuros
    serves audit/1=1 stock/1=6
    finds_guilty_line lock-holder audit Stock:Audit
    serves transfer/1=1 transfer/2=1
    finds_guilty_line deadlock transfer 'Accounts:(Pay|Refund)'
    [ "$host" = aspnetcore ] || return 0

    serves shipping/1=16
    finds_guilty_line request-queue shipping Shipping:QuoteAsync
    has_route request-queue /shipping
    serves reviews/1=8
    finds_guilty_line slow-dependency reviews Reviews:LatestAsync
    serves basket/1=4
    finds_guilty_line sequential-calls basket Basket:CountAvailableAsync
    serves books/1=4
    is "a healthy route has no finding about waiting" \
        "$(query '.findings[] | select(.section | IN("requests", "awaits", "waits", "pool")) | select(.remark | not) | .text')" ""
}

on_each_bookshop_host check_service
done_testing
