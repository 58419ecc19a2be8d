# shellcheck shell=bash
# Sourced after tap.sh and dotnet.sh: builds, starts, asks and stops one of the web services in tests/services. Such a service prints its
# address once it listens on a free port of the loopback interface, and ends after a request for /quit.

# build_web_project FOLDER: the SDK takes its packages from NuGet, and builds nothing again that is up to date. Several tests may ask at once.
build_web_project() {
    local built=$BUILD_DIR/tests/services/$1
    mkdir -p "$built"
    flock "$built/lock" "$DOTNET" build "$SOURCE_DIR/tests/services/$1" --configuration Release --artifacts-path "$built" \
        --disable-build-servers --verbosity quiet > build.out || { cat build.out >&2; return 1; }
}

# start_web_service COMMAND...: waits until it listens. What it prints goes to service.out and service.err.
start_web_service() {
    : > service.out
    timeout --foreground -k 5 "${TEST_TIMEOUT:-300}" "$@" > service.out 2> service.err &
    service_job=$! service_address=
    await grep -q '^http://127.0.0.1:' service.out && service_address=$(head -n 1 service.out)
}

curl_locally() {
    curl --disable --noproxy '*' --no-progress-meter --max-time 200 "$@"
}

# ask_web_service PATH [CURL_OPTION...]: prints the answers, and fails if any request does.
ask_web_service() {
    [ "$service_address" ] && curl_locally --fail --fail-early "${@:2}" "$service_address/$1"
}

# flood_web_service PATH CLIENTS SECONDS: with wrk. It fails if any answer is an error.
flood_web_service() {
    local report
    [ "$service_address" ] && report=$(wrk --threads 1 --connections "$2" --duration "$3" --timeout 60 "$service_address/$1") &&
        [[ $report != *Non-2xx* ]]
}

# These two fail unless the service ends as it was asked to.
stop_web_service() {
    ask_web_service quit > /dev/null || kill "$service_job"
    wait "$service_job"
}

terminate_web_service() {
    kill "$service_job"
    wait "$service_job"
    (($? == 143))
}
