# shellcheck shell=bash
# shellcheck disable=SC2154,SC2034 # tap.sh sets $scratch and reads $label
# Sourced after tap.sh and dotnet.sh: builds, starts, loads and stops the service in tests/services. HOST is aspnetcore or mono.
# shellcheck source=tests/lib/web_service.sh
. "$SOURCE_DIR/tests/lib/web_service.sh"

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

# build_bookshop HOST: with symbols.
build_bookshop() {
    case $1 in
    aspnetcore) build_web_project aspnetcore ;;
    mono) "$MCS" -optimize+ -debug -out:"$scratch/Bookshop.exe" "$SOURCE_DIR"/tests/services/{mono,common}/*.cs >&2 ;;
    esac
}

# on_each_bookshop_host COMMAND...: builds the service and runs COMMAND, with $host and $label set. A missing host is skipped.
on_each_bookshop_host() {
    local host
    for host in aspnetcore mono; do
        label=$host
        if can_run_bookshop $host; then
            succeeds "the service builds" build_bookshop $host
            "$@"
        else
            skip "the service on $host" "that host is not installed"
        fi
    done
}

# start_bookshop HOST RECORD_OPTION...: runs it under `logprof record`.
start_bookshop() {
    local command
    case $1 in
    aspnetcore) command=("$ASPNETCORE_DOTNET" "$BUILD_DIR/tests/services/aspnetcore/bin/Bookshop/release/Bookshop.dll") ;;
    mono) command=(mono "$scratch/Bookshop.exe") ;;
    esac
    bookshop_host=$1
    start_web_service logprof record "${@:2}" -- "${command[@]}"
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
        ask_web_service "$endpoint/[1-$requests]" "${pace[@]}" > /dev/null &
        jobs+=($!)
    done
    for job in "${jobs[@]}"; do
        wait "$job" || failed=1
    done
    return $failed
}

# Mono gets SIGTERM, as its own shutdown can hang once HttpListener has been used.
stop_bookshop() {
    if [ "$bookshop_host" = mono ]; then terminate_web_service; else stop_web_service; fi
}

# record_bookshop HOST LOG ENDPOINT...: one whole run, with the default options.
record_bookshop() {
    local failed=0
    start_bookshop "$1" -o "$2" && load_bookshop "${@:3}" || failed=1
    stop_bookshop || failed=1
    ((!failed)) || cat service.err >&2
    return $failed
}

# guilty_line ENDPOINT: prints File.cs:LINE.
guilty_line() {
    grep -rn --include='*.cs' "// problem: $1\$" "$SOURCE_DIR/tests/services" | sed -E 's|^.*/([^/:]+\.cs:[0-9]+):.*|\1|'
}

# finds_guilty_line PROBLEM_REGEX ENDPOINT METHOD: asserts that the loaded report blames one of that endpoint's guilty lines.
finds_guilty_line() {
    like "$1 in $3 is among the first three findings, with its line" \
        "$(query '.findings[:3][] | "\(.problem) \(.file // "" | sub(".*/"; "")):\(.line) \(.text)"')" \
        "(^|"$'\n'")$1 ($(guilty_line "$2" | paste -sd '|')) [^"$'\n'"]*$3"
}
