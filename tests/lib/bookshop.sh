# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $scratch
# Sourced after tap.sh and dotnet.sh: builds, starts, loads and stops the service in tests/services. HOST is aspnetcore or mono.

# For each endpoint: how many clients there are, and how many requests make about two seconds of its problem on each host.
declare -A bookshop_loads=(
    #           clients aspnetcore mono
    [books]="         1        500  500"
    [search]="        2       4000   60"
    [invoices]="      2        150   60"
    [reserve]="       8        400  400"
    [coupons]="       4       5000 2000"
    [sales]="         1        150   80"
    [orders]="        2        300    0"
    [shipping]="     16        150  150"
    [prices]="       24        100   40"
    [suggestions]="   2       4000 4000"
)

# can_run_bookshop HOST
can_run_bookshop() {
    [ -z "$EMULATOR" ] && type -P curl > /dev/null || return 1
    case $1 in
    aspnetcore) has_dotnet && [ -x "${ASPNETCORE_DOTNET:-}" ] ;;
    mono) has_part mono && [ "$MONO" ] && [ "$MCS" ] ;;
    esac
}

# build_bookshop HOST: with symbols. The SDK takes EF Core from NuGet, and builds nothing again that is up to date.
build_bookshop() {
    local sources=$SOURCE_DIR/tests/services built=$BUILD_DIR/tests/services/$1
    mkdir -p "$built"
    case $1 in
    aspnetcore)
        "$DOTNET" build "$sources/aspnetcore" --configuration Release --artifacts-path "$built" --disable-build-servers \
            --verbosity quiet > "$built/build.out" || { cat "$built/build.out" >&2; return 1; }
        ;;
    mono) "$MCS" -optimize+ -debug -out:"$built/Bookshop.exe" "$sources"/{mono,common}/*.cs >&2 ;;
    esac
}

# start_bookshop HOST RECORD_OPTION...: runs it under `logprof record`, and waits until it listens on a free port of the loopback
# interface. What it prints goes to bookshop.out and bookshop.err.
start_bookshop() {
    local built=$BUILD_DIR/tests/services/$1 command
    case $1 in
    aspnetcore) command=("$ASPNETCORE_DOTNET" "$built/bin/Bookshop/release/Bookshop.dll") ;;
    mono) command=(mono "$built/Bookshop.exe") ;;
    esac
    : > bookshop.out
    timeout --foreground -k 5 "${TEST_TIMEOUT:-300}" logprof record "${@:2}" -- "${command[@]}" > bookshop.out 2> bookshop.err &
    bookshop_job=$! bookshop_host=$1 bookshop_address=
    await grep -q '^http://127.0.0.1:' bookshop.out && bookshop_address=$(head -n 1 bookshop.out)
}

# ask_bookshop PATH [CURL_OPTION...]: fails if any request does.
ask_bookshop() {
    [ "$bookshop_address" ] &&
        curl --disable --noproxy '*' --no-progress-meter --fail --fail-early --max-time 200 "${@:2}" "$bookshop_address/$1" > /dev/null
}

# load_bookshop ENDPOINT...: loads all of them at once, from processes that are not profiled. A healthy service has time to spare,
# so the requests for books come at a steady rate. All others come as fast as they are answered.
load_bookshop() {
    local endpoint clients requests mono_requests pace job jobs=() failed=0
    for endpoint; do
        read -r clients requests mono_requests <<< "${bookshop_loads[$endpoint]}"
        [ "$bookshop_host" != mono ] || requests=$mono_requests
        pace=(--parallel --parallel-immediate --parallel-max "$clients")
        [ "$endpoint" != books ] || pace=(--rate 250/s)
        ask_bookshop "$endpoint/[1-$requests]" "${pace[@]}" &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job" || failed=1
    done
    return $failed
}

# Fails unless the service ends as it was asked to. Mono gets SIGTERM, as its own shutdown can hang once HttpListener has been used.
stop_bookshop() {
    local expected=0
    [ "$bookshop_host" != mono ] || expected=143
    if ((expected)) || ! ask_bookshop quit; then kill "$bookshop_job"; fi
    wait "$bookshop_job"
    (($? == expected))
}

# record_bookshop HOST LOG ENDPOINT...: one whole run, with the default options.
record_bookshop() {
    local failed=0
    start_bookshop "$1" -o "$2" && load_bookshop "${@:3}" || failed=1
    stop_bookshop || failed=1
    ((!failed)) || cat bookshop.err >&2
    return $failed
}

# guilty_line ENDPOINT: prints File.cs:LINE.
guilty_line() {
    grep -rn --include='*.cs' "// problem: $1\$" "$SOURCE_DIR/tests/services" | sed -E 's|^.*/([^/:]+\.cs:[0-9]+):.*|\1|'
}
