#!/usr/bin/env bash
# `diff` compares routes per request, so that more load is no regression, and less load hides none.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

# record NAME OPTIONS COUNT RECEIPTS DELAY_MS
record() {
    checked mono "--profile=logprof:output=$1.log,nodefaults,$2" "$programs/Kiosk.exe" "${@:3}" > "$1.out"
}
record base requests,alloc 40 100 1 &
record busy requests,alloc 120 100 1 &
record bare requests 3 100 1 &
record plain_requests requests 5 100 1 &
record worse requests,alloc 7 150 300
wait

# compared LOG JQ_FILTER [DIFF_OPTION...]: against base.log.
compared() {
    logprof diff --json "${@:3}" base.log "$1.log" | jq -c "$2"
}
order='.requests[] | select(.route == "order")'
receipts='.kinds[0].classes[] | select(.class == "Receipt") | [.before, .after] | map(. + 0)'

is "each route has its counts" "$(compared busy "$order | .count")" '{"before":40,"after":120}'
is "a slower route's median grows beyond noise" "$(compared worse "$order | .per_request.p50_ns | [.change > 0, .within_noise]")" '[true,false]'
median_us=$(sort -n worse.out | sed -n 4p)
between "the later median is the program's own" "$(compared worse "$order | .per_request.p50_ns.after / 1000")" 300000 "$median_us"
between "the time went into awaiting" "$(compared worse "$order | .per_request.await_ns.change / 1e6")" 200 1000
is "the route that changed comes first" "$(compared worse '.requests[0].route')" '"order"'
like "the text says that routes are compared per request" "$(logprof diff base.log worse.log)" "compared per request.*order: 40 requests before, 7 after.*median"

is "without --route, kinds are totals" "$(compared busy "$receipts" --kind=alloc-count)" '[4000,12000]'
like "and the text says so" "$(logprof diff base.log busy.log)" "figures below are totals"
is "with --route, they are per request" "$(compared worse "$receipts" --kind=alloc-count --route=order)" '[100,150]'
is "and the JSON says so" "$(compared worse '.kinds[0].per_request' --kind=alloc-count --route=order)" true
like "and so does the text" "$(logprof diff --kind=alloc-count --route=order base.log worse.log)" "per request\).* \+50 +\+50.0% +100 +150 +Receipt"

gate=(logprof diff --kind=alloc-count --fail-over=10)
run "${gate[@]}" base.log busy.log
exits_saying "totals under more load" 1 "had more requests, so judge per request with --route"
run "${gate[@]}" --route=order base.log busy.log
exits "more load, judged per request" 0
run "${gate[@]}" --route=order base.log worse.log
exits_saying "more objects per request, under less load" 1 "regression over 10% in alloc-count .* per request"
run "${gate[@]}" --route=absent base.log worse.log
exits_saying "a route that a log lacks" 1 "base.log has no request that the filter keeps"

run logprof diff bare.log plain_requests.log
exits_showing "logs that have only requests" 0 "order: 3 requests before, 5 after"

done_testing
