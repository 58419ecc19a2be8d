# shellcheck shell=bash
# shellcheck disable=SC2034 # the tests read $pid, and the assertions $status and $err
# Sourced after tap.sh by tests that tell tests/programs/Service.cs what to do.

# start_service COMMAND...: runs it in the background, with its standard error in service.err.
start_service() {
    coproc service { exec "$@" 2> service.err; }
    exec {requests}>&"${service[1]}" {answers}<&"${service[0]}"
    service_input=${service[1]}
}

# Waits until the service has printed its id, and sets $pid.
await_service() {
    read -r -t 100 pid <&"$answers"
}

launch_service() {
    start_service "$@"
    await_service
}

# tell REQUEST...: sends the service a line, and waits for its answer.
tell() {
    echo "$*" >&"$requests"
    read -r -t 100 <&"$answers"
}

close_service_pipes() {
    exec {requests}>&- {service_input}>&- {answers}<&-
}

# Ends the service's input, and checks that it ends unharmed.
finish_service() {
    close_service_pipes
    reap "$pid"
    status=$? err=$(cat service.err)
    exits "the program" 0
    says_nothing "the program"
}
