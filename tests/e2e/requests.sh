#!/usr/bin/env bash
# ASP.NET Core's requests on .NET 10 and 8, against the ledger that the service in tests/services/timed keeps of itself.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
# shellcheck source=tests/lib/web_service.sh
. "$SOURCE_DIR/tests/lib/web_service.sh"
need_dotnet_profiling
need_tool curl
need_tool wrk
[ -x "${ASPNETCORE_DOTNET:-}" ] || skip_all "ASPNETCORE_DOTNET does not name a dotnet that has ASP.NET Core"

succeeds "the service builds" build_web_project timed
service=$BUILD_DIR/tests/services/timed/bin/Timed/release/Timed.dll
callers_trace=0af7651916cd43dd8448eb211c80319c

# serve OPTIONS LOAD [ARGUMENT...]: runs the service under those options, or unprofiled if they are empty, while the function LOAD runs.
serve() {
    local record=(logprof record -o run.logprof -e "$1" --) failed=0
    rm -f ./*.logprof ledger.json
    start_web_service ${1:+"${record[@]}"} "$host" "$service" "${@:3}" && "$2" > answers || failed=1
    stop_web_service || failed=1
    is "under '$1', the service answers and ends" "$failed$( ((!failed)) || cat service.err)" 0
}

# route ROUTE JQ_FILTER
route() {
    query --arg route "$1" ".requests[] | select(.route == \$route) | $2"
}

# agrees WHAT OURS ROUTE FIGURE: within 5% of the ledger.
agrees() {
    between "$1 is within 5% of the service's own figure" \
        "$(jq --arg route "$3" --arg figure "$4" "${2:-null} / .[\$route][\$figure]" ledger.json)" 0.95 1.05
}

ask_for_traces() {
    ask_web_service traced &&
        ask_web_service traced --header "traceparent: 00-$callers_trace-b7ad6b7169203331-01" &&
        ask_web_service traced --header "traceparent: 00-$callers_trace-b7ad6b7169203331-00" &&
        ask_web_service consume && ask_web_service habits --header "traceparent: 00+$callers_trace+malformed"
}

ask_for_everything() {
    local path
    ask_for_traces > traces &&
        ask_web_service json --request POST && ask_web_service pages/help/topics/7 && ask_web_service forgets &&
        curl_locally "$service_address/fails" "$service_address/nowhere?secret=hunter2" --next --request BREW "$service_address/nowhere" || return
    for path in mixed/0 collect fill checkout; do
        ask_web_service $path --request POST || return
    done
    ask_web_service 'mixed/[1-6]' --parallel --parallel-immediate --parallel-max 3 &&
        ask_web_service 'checkout?[1-12]' --parallel --parallel-immediate &&
        ask_web_service 'collect?[1-6]' && ask_web_service 'fill?[1-20]' && flood_web_service json 64 1
}

ask_for_collections() {
    ask_web_service collect --request POST && ask_web_service 'collect?[1-6]'
}

# The runtime reads its clock a moment apart from telling a profiler, and on a busy machine it may lose its CPU in between. That spoils
# an occasional run, where a mistake of ours would spoil all three.
check_pauses() {
    local ours attempt
    for attempt in 1 2 3; do
        ((attempt == 1)) || serve service ask_for_collections
        load run.logprof
        ours=$(route "GET /collect" .gc_ns)
        [ "$(jq "${ours:-0} / .[\"GET /collect\"].gc_ns | . < 0.95 or . > 1.05" ledger.json)" = true ] || break
    done
    agrees "a route's gc_ns" "$ours" "GET /collect" gc_ns
}

check_requests() {
    local figure
    serve service ask_for_everything
    load run.logprof
    log_is_whole "the recording"
    is "every route has the count of its requests" \
        "$(query '.requests[] | select(.route | test("^(GET|POST) /[^p]")) | "\(.route) \(.count)"' | sort)" \
        "$(jq -r 'to_entries[] | select(.key | test(" /")) | "\(.key) \(.value.total_ns_count)"' ledger.json | sort)"
    is "an MVC action, missing pages and a root activity have routes too" \
        "$(query '.requests[] | select(.route | test("^(GET|POST) /[^p]") | not) | "\(.route) \(.count)"' | sort)" \
        $'GET /pages/Help/Topics/{id?} 1\nGET [no route] 1\nOTHER [no route] 1\nconsume order 1'
    like "the report counts what never ended" "$(query '.notes[]')" "still running when the log ended are not counted .1 here"
    is "requests have their status" \
        "$(route "POST /json" '.slowest[0].status') $(route "GET /fails" '.slowest[0].status') $(route "GET [no route]" '.slowest[0].status')" "201 500 404"

    for figure in total_ns cpu_ns wait_ns await_ns; do
        agrees "a route's $figure" "$(route "GET /mixed/{id}" ".$figure")" "GET /mixed/{id}" $figure
    done
    agrees "a route's allocated_bytes" "$(route "GET /fill" .allocated_bytes)" "GET /fill" allocated_bytes

    load run.logprof --route='get /CHECKOUT'
    agrees "the time of a chain to a semaphore" \
        "$(folded await --route='GET /checkout' | awk '/Work:CheckoutAsync[^;]*;[^;]*Work:ReserveAsync[^;]*;[^;]*SemaphoreSlim:WaitAsync / { print $NF }')" \
        "GET /checkout" semaphore_ns
    agrees "the time of a chain to a channel" \
        "$(folded await --route='GET /checkout' | awk '/Work:CheckoutAsync[^;]*;[^;]*Work:ConfirmAsync[^;]*;[^;]*ChannelReader:ReadAsync / { print $NF }')" \
        "GET /checkout" channel_ns
    is "CPU samples after an await have their async callers, and only this route's are kept" \
        "$(folded cpu --route='GET /checkout' | grep Work:Compute | sed -E 's/.*(CheckoutAsync).*(ReserveAsync).*/\1 \2/' | sort -u)" \
        "CheckoutAsync ReserveAsync"

    load run.logprof --route=/fails
    is "a throw belongs to its request" "$(query '.exceptions[].class')" System.TimeZoneNotFoundException
    load run.logprof --route=/mixed/*
    is "a wait belongs to its request" "$(query '.waits[] | select(.call | test("WaitOne")) | .count')" 7
    load run.logprof --request=$callers_trace
    is "the caller's trace id finds its requests" "$(query '.requests[] | "\(.route) \(.count)"')" "GET /traced 2"
    is "an activity that nobody else listens to and an HTTP call are spans" \
        "$(route "GET /traced" '[.spans[] | "\(.name) \(.count)"] | sort | join(", ")')" "HTTP call 2, ask 2, prepare 2"
    load run.logprof
    is "an outgoing activity keeps its name only if that is a literal" \
        "$(route "GET /habits" '[.spans[].name] | sort | join(", ")')" "Timed.Habits, charge card, stopped early"
    like "the report names a source whose code would notice us" "$(query '.notes[]')" "activities of the source Timed.Habits are missing"
    is "no path, query or header is in the log" "$(logprof dump run.logprof | grep -cE 'hunter2|nowhere|mixed/[0-9]|b7ad6b7169203331')" 0

    check_pauses
    mv traces profiled_traces
    serve "" ask_for_traces
    same_file "without tracing of its own, the service sees and passes on no activity of ours" profiled_traces answers
}

# Spans are printed as they end, in any order.
check_beside_opentelemetry() {
    serve "" ask_for_traces telemetry
    sed 1d service.out | sort | cat - answers > bare_spans
    like "OpenTelemetry exports the service's spans" "$(cat bare_spans)" "span ask .*span GET /traced|span GET /traced.*span ask "
    serve service ask_for_traces telemetry
    sed 1d service.out | sort | cat - answers > profiled_spans
    same_file "OpenTelemetry's spans, their parents and their flags are unchanged" profiled_spans bare_spans
    load run.logprof
    is "beside it, requests are counted" "$(route "GET /traced" .count) $(route "consume order" .count)" "3 1"
    load run.logprof --request=$callers_trace
    is "beside it, requests have its trace ids" "$(query '.requests[] | "\(.route) \(.count)"' | sort)" $'GET /echo 2\nGET /traced 2'
}

# Request N has the trace id N, and allocates 5 × N objects.
ask_as_crowd() {
    local number fruits=(apples pears) requests=()
    for ((number = 1; number <= 64; number++)); do
        requests+=(--next --noproxy '*' --max-time 200 --fail --header "traceparent: 00-$(printf %032x $number)-b7ad6b7169203331-00"
            "$service_address/${fruits[number % 2]}/$number")
    done
    curl_locally --parallel --parallel-immediate --parallel-max 64 "${requests[@]:1}"
}

check_allocations() {
    local number
    serve nodefaults,requests,alloc ask_as_crowd
    is "with 64 requests in flight, each has exactly its own allocations" \
        "$(logprof dump run.logprof | awk '$3 == "operation" { trace[$2] = match($0, /trace=[^ ]+/) ? substr($0, RSTART + 6, RLENGTH - 6) : "none" }
            $3 == "alloc" && /"Timed.(Apple|Pear)/ { count[trace[$2]]++ } END { for (id in count) print id, count[id] }' | sort)" \
        "$(for ((number = 1; number <= 64; number++)); do printf '%#x %d\n' $number $((5 * number)); done | sort)"
    load run.logprof --route=/apples/*
    is "--route keeps a route's allocations alone" "$(query '.allocations[] | select(.class | test("^Timed.(Apple|Pear)$")) | "\(.class) \(.count)"')" \
        "Timed.Apple $((5 * 32 * 33))"
    load run.logprof --request="$(printf %032X 43)"
    is "--request keeps one request's" "$(query '.allocations[] | select(.class | test("^Timed.(Apple|Pear)$")) | "\(.class) \(.count)"')" "Timed.Pear 215"
}

for host in "$ASPNETCORE_DOTNET" "${OLDER_ASPNETCORE_DOTNET:-}"; do
    if [ ! -x "$host" ]; then
        label='' skip "requests on .NET 8" "OLDER_ASPNETCORE_DOTNET does not name a dotnet that has ASP.NET Core"
        continue
    fi
    label=".NET $(DOTNET_ROOT=${host%/*} dotnet_framework | sed -E 's|.*/([0-9]+).*|\1|')"
    check_requests
    check_beside_opentelemetry
    [[ ${QUICK:-} && $host != "$ASPNETCORE_DOTNET" ]] || check_allocations
done

done_testing
