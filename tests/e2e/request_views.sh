#!/usr/bin/env bash
# Requests and the thread pool as the page in Chromium, the trace engine of DevTools and `go tool pprof` show them.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
[ -z "$EMULATOR" ] || skip_all "page.sh compares an emulated decoder's pages with the native one's"
need_mono
need_tool node
need_tool chromium
need_tool go
[ -d "$SOURCE_DIR/node_modules/playwright-core" ] || skip_all "npm ci has not been run"
markup='</script><img src=x onerror=alert(1)> "Café"'

# record NAME OPTIONS ARGUMENT...
record() {
    checked mono "--profile=logprof:output=$1.log,nodefaults,requests,$2" "$programs/Kiosk.exe" "${@:3}" > "$1.out"
}
record starved waits starve &
checked mono --profile=logprof:output=locked.log "$programs/Kiosk.exe" contend &
record earlier alloc 40 100 1 &
record served alloc 5 150 200
wait
load served.log
slowest=$(query '.requests[] | select(.route == "order").slowest[0].trace_id')

logprof export -o locked.html locked.log 2> /dev/null
logprof export -o served.html served.log
logprof export -o starved.html starved.log 2> /dev/null
logprof diff --route=order -o compared.html earlier.log served.log 2> /dev/null
checked node "$SOURCE_DIR/tests/consumers/requests.mjs" served starved locked compared > seen.json

seen() {
    jq -rc "$1" seen.json
}
is "the pages raise no error, dialog or request" "$(seen .faults)" "[]"
is "the routes are listed as text, the one with the most time first" "$(seen '.served.routes | join("|")')" "order|$markup"
is "a route has its count" "$(seen .served.count)" 5
is "the histogram has each request" "$(seen .served.binned)" 5
is "the slowest request is shown first" "$(seen .served.slowest)" "$slowest"
is "its waterfall has its spans, indented as they nest" "$(seen '[.served.steps[] | [.name, .indent > 0]]')" \
    '[["span pay",false],["span bank",true],["span pack",false],["span label",false]]'
is "a bar begins where the one that it follows has ended" "$(seen '.served.steps | .[2].left >= .[0].right - 1')" true
between "a bar's length is its share of the request" "$(seen '.served.steps[1] | .right - .left')" $((200000 * 100 / $(sort -n served.out | tail -1) - 1)) 100
is "an arrow key chooses the next request" "$(seen '.served | .second != .slowest')" true
is "a reload keeps the request" "$(seen .served.reloaded)" "$(seen .served.second)"
is "an arrow key chooses the next route" "$(seen .served.nextRoute)" "$markup"
is "Back returns to the route and the request" "$(seen .served.back)" "$(seen '["order", .served.second]')"
own='map(select(.[1] | test("^(Receipt|Leaflet|Crate)$")))'
is "a route leads to its own stacks" "$(seen ".served.classesOfRoute | $own")" '[["750","Receipt"]]'
is "the menu leads back to all" "$(seen ".served.classesOfAll | $own")" '[["750","Receipt"],["500","Crate"],["35","Leaflet"]]'
is "a search finds a route" "$(seen '.served.found[]')" "$markup"
is "the view fits a narrow window" "$(seen .served.overflow)" 0
read -r _ size _ < starved.out
is "the finding of starvation leads to the pool's lanes" "$(seen '.starved.lanes | [.["Pool threads"], has("Pool starved")]')" "[\"up to $size\",true]"
like "the Overview says who held a lock" "$(seen .locked.holders)" "for Till, wanted by Kiosk:Contend.*% held by Kiosk:CountCash"
is "the page of a diff says that it is per request" "$(seen .compared.basis)" "Figures are per request, of 40 before and 5 after."
is "its classes are per request" "$(seen '.compared.classes[] | select(.[4] == "Receipt")')" '["+50","+50.0%","100","150","Receipt"]'
is "its flame graph has only the route" "$(seen '.compared.frames | [any(. == "Kiosk:Print"), any(. == "Kiosk:Stock")]')" '[true,false]'
is "it lists the route with its counts" "$(seen .compared.route)" "order 40 → 5 requests"
like "and its median as a change beyond noise" "$(seen .compared.median)" '^\+[0-9.]+(%| ms) '

# timings JQ_FILTER [EXPORT_OPTION...]
timings() {
    logprof export -o trace.json "${@:2}" served.log 2> /dev/null
    checked node "$SOURCE_DIR/tests/consumers/timings.mjs" trace.json > timings.json
    jq -c "$1" timings.json
}
counts='group_by(.name) | map([.[0].name, length])'
is "DevTools nests spans in their requests, and puts one that runs beside another on a track of its own" \
    "$(timings 'map(select(.group == "order") | [.name, .parent]) | group_by(.) | map(.[0] + [length])')" \
    '[["bank","pay",5],["label",null,5],["order",null,5],["pack","order",5],["pay","order",5]]'
is "a route's name stays text" "$(jq --arg name "$markup" 'map(select(.group == $name and .name == $name)) | length' timings.json)" 5
between "the slices last as long as the program's orders" "$(jq 'map(select(.name == "order").ns) | add / 1000' timings.json)" \
    1000000 "$(jq -s add served.out)"
is "--request keeps one request" "$(timings "$counts" --request="$slowest")" '[["bank",1],["label",1],["order",1],["pack",1],["pay",1]]'
logprof export -o trace.json --route='*café*' served.log
is "--route keeps one route" "$(jq -r '[.traceEvents[] | select(.ph == "b").name] | unique[]' trace.json)" "$markup"
run logprof export -o trace.json --granularity=190ms earlier.log
exits_saying "a trace without short requests" 0 "dropped [0-9]+ requests shorter than 190 ms"
is "the totals still count them" "$(jq '.traceEvents[] | select(.name == "Total order").args.count' trace.json)" 40

# objects FILE [PPROF_OPTION...]: of the program's own classes.
objects() {
    HOME=$scratch checked go tool pprof -top -nodefraction=0 -sample_index=alloc_objects "${@:2}" "$1" 2>&1 |
        awk '$NF ~ /^(Receipt|Leaflet|Crate)$/ { print $NF, $1 }' | paste -sd ' '
}
logprof export -o all.pb.gz served.log
logprof export -o one.pb.gz --request="$slowest" served.log
is "pprof selects by the label route" "$(objects all.pb.gz -tagfocus=route=order)" "Receipt 750"
is "work outside requests has no such label" "$(objects all.pb.gz -tagignore=route=.)" "Crate 500"
is "a pprof file obeys --request" "$(objects one.pb.gz)" "Receipt 150"

done_testing
