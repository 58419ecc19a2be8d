# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # run.sh sets and reads the variables
# Sourced by run.sh: the cost of a request to a JSON endpoint of ASP.NET Core, under wrk. SERVICE_OPTIONS lists the options to time.

service_cpu=$(($(nproc) - 1))

# On one CPU, .NET would wait ten times as long before it optimizes code. And a pool that spins and changes its size makes the CPU time of
# a request vary by a tenth from second to second. Both services get these.
steady_runtime=(DOTNET_TC_DelaySingleProcMultiplier=1 DOTNET_HillClimbing_Disable=1 DOTNET_ThreadPool_UnfairSemaphoreSpinLimit=0)

# start_service NAME [OPTIONS]: unprofiled without OPTIONS. It leaves NAME.pid and NAME.address.
start_service() {
    local module=()
    [ $# = 1 ] || module=("${coreclr_module[@]}" "LOGPROF_OPTIONS=output=$1.logprof,$2")
    rm -f "$1".*
    env "${steady_runtime[@]}" "${module[@]}" taskset -c $service_cpu "$ASPNETCORE_DOTNET" json_service.dll > "$1.address" &
    echo $! > "$1.pid"
    until [ -s "$1.address" ]; do
        kill -0 $!
        sleep 0.1
    done
}

stop_service() {
    kill "$(< "$1.pid")"
    wait "$(< "$1.pid")"
}

cpu_ticks() {
    awk '{ print $14 + $15 }' "/proc/$(< "$1.pid")/stat"
}

# load_service NAME SECONDS: prints the requests that were answered, and the service's CPU time for each in microseconds.
load_service() {
    local before requests
    before=$(cpu_ticks "$1")
    requests=$(taskset -c 0 wrk -t 1 -c 64 -d "$2" "$(< "$1.address")/orders/42" | awk '/ requests in / { print $1 } /^ *Non-2xx/ { exit 1 }')
    echo "$requests $(calc "($(cpu_ticks "$1") - $before) / $(getconf CLK_TCK) * 1e6 / $requests")"
}

load_both() {
    load_service bare "$1" > bare.load &
    load_service ours "$1" > ours.load
    wait $!
}

# The JIT optimizes in the background, in several steps, and under load it would get little of the CPU. So it gets pauses.
warm_up_both() {
    local round before
    for ((round = 0; round < 8; round++)); do
        load_both 1
        while before=$(($(cpu_ticks bare) + $(cpu_ticks ours))) && sleep 0.3 && (($(cpu_ticks bare) + $(cpu_ticks ours) > before + 3)); do :; done
    done
    load_both 3
}

# Two equal services can differ by several percent through tiering alone. So each round starts a new pair, which runs at once on one CPU.
# service_pairs [OPTIONS]: sets $mean and $error, in percent, and $bare_us.
service_pairs() {
    : > pairs
    for ((run = 0; run < runs; run++)); do
        start_service bare
        start_service ours "$@"
        warm_up_both
        load_both 8
        paste bare.load ours.load >> pairs
        stop_service bare
        stop_service ours
        [ $# = 0 ] || "${logprof[@]}" check ours.logprof > /dev/null
    done
    read -r mean error < <(awk '{ print 100 * ($4 / $2 - 1) }' pairs | mean_and_error)
    bare_us=$(awk '{ sum += $2 } END { printf "%.1f", sum / NR }' pairs)
}

resident_kb() {
    awk '/^VmRSS:/ { print $2 }' "/proc/$(< "$1.pid")/status"
}

# serve_until NAME REQUESTS: adds to $served until it has that many.
serve_until() {
    while ((served < $2)); do
        served=$((served + $(load_service "$1" 1 | cut -d ' ' -f 1)))
    done
}

prepare_service() {
    if ! has_dotnet || [ ! -x "${ASPNETCORE_DOTNET:-}" ] || ! command -v wrk > /dev/null; then
        echo "SKIP the service: it needs wrk, DOTNET= for an SDK, and ASPNETCORE_DOTNET= for a dotnet that has ASP.NET Core"
        return 1
    fi
    compile_for_aspnetcore "$SOURCE_DIR/tests/workloads/json_service.cs" -optimize+ || exit
}

# The first reading is taken once the JIT and the collector have settled.
bench_service_memory() {
    local served=0 early_kb grown_kb round
    prepare_service || return 0
    start_service ours service
    for ((round = 0; round < 10; round++)); do
        load_service ours 2 > /dev/null
        sleep 1
    done
    cp ours.logprof early.logprof
    early_kb=$(resident_kb ours)
    serve_until ours 1000000
    grown_kb=$(($(resident_kb ours) - early_kb))
    stop_service ours
    line "service: growth over $served requests" "$(calc "$grown_kb / 1e3" "%.1f MB")" "" "" "4 MB" "$grown_kb < 4e3"
    rm -f ./*.times
    # shellcheck disable=SC2016 # the inner shell expands it
    measure early sh -c '"$@" 2> /dev/null; [ $? = 3 ]' - "${logprof[@]}" report early.logprof # the copy has no end
    measure ours "${logprof[@]}" report ours.logprof
    grown_kb=$(calc "$(median ours "$MEMORY") - $(median early "$MEMORY")")
    line "service: the same, in the decoder" "$(calc "$grown_kb / 1e3" "%.1f MB")" "" "" "4 MB" "$grown_kb < 4e3"
}

bench_service() {
    local options
    prepare_service || return 0
    for options in ${SERVICE_OPTIONS:-bare sample service}; do
        if [ "$options" = bare ]; then service_pairs; else service_pairs "$options"; fi
        line "JSON endpoint ($bare_us us), ${options/#sample/defaults}: added CPU" "$(calc "$mean" %.2f%%)" "" "+-$(calc "$error" %.2f)" \
            "$([ "$options" != service ] || echo 4%)" "$mean < 4"
    done
}
