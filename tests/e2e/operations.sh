#!/usr/bin/env bash
# Operations that a program begins itself, on every runtime.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly

objects() {
    query '[.allocations[] | select(.class | test("^(Im|Ex)ported$")) | "\(.class) \(.count)"] | sort | join(", ")'
}

follows_operations() {
    local awaited slept
    choose Operations
    run profiled output=run.log,service,alloc "${program[@]}"
    exits_showing "the program" 0 '^[0-9]+ [0-9]+$'
    says_nothing "the program"
    read -r awaited slept <<< "$out"
    load run.log
    log_is_whole "the recording"
    is "each operation is counted under its name" "$(query '[.requests[] | "\(.route) \(.count)"] | sort | join(", ")')" "export 16, import 16, nap 1"
    is "calls within an operation are its spans" \
        "$(query '[.requests[] | .route as $route | .spans[] | "\($route) \(.name) \(.count)"] | sort | join(", ")')" "import check 16, import parse 16"
    between "the time in an await is within 5% of the program's clock" "$(query ".requests[] | select(.route == \"nap\") | .await_ns / $awaited")" 0.95 1.05
    between "the time in a sleep is within 5% of the program's clock" "$(query ".requests[] | select(.route == \"nap\") | .wait_ns / $slept")" 0.95 1.05
    is "every allocation is counted" "$(objects)" "Exported 482, Imported 480"
    is "logprof's own thread throws nothing" "$(folded exception | grep -c LogProf)" 0
    if [ "$runtime" = mono ]; then
        like "the report says what Mono leaves out" "$(query '.notes[]')" "awaits are not recorded by call chain"
    fi

    run logprof export -o run.mlpd run.log
    exits_saying "an export to MLPD" 0 "requests are left out .33."

    load run.log --route=import
    is "an operation has its own allocations alone" "$(objects)" "Imported 480"
    is "an operation has its throws" "$(row exceptions System.TimeoutException .count)" 16
    load run.log --route=export
    is "work that outlives an operation is no part of it" "$(objects)" "Exported 480"
}
on_each_runtime follows_operations

# Programs that are made for containers often have these switches.
works_with_features_off() {
    [ "$runtime" = dotnet ] || return 0
    choose Operations
    jq '.runtimeOptions.configProperties = {"System.StartupHookProvider.IsSupported": false,
        "System.Diagnostics.Tracing.EventSource.IsSupported": false}' "${program[1]%.dll}.runtimeconfig.json" > off.json
    DOTNET_EnableDiagnostics_IPC=0 run profiled output=run.log,service "${program[0]}" exec --runtimeconfig off.json "${program[1]}"
    exits_showing "without start-up hooks, event sources and the diagnostic port" 0 '^[0-9]+ [0-9]+$'
    load run.log
    is "operations are still counted" "$(query '[.requests[].count] | add')" 33
    like "awaits still have their chains" "$(folded await --route=nap)" "Operations:NapAsync.*Task:Delay"
    like "the report says that HTTP calls are missing" "$(query '.notes[]')" "outgoing HTTP calls are not recorded"
}
on_mono_and_newest_dotnet works_with_features_off

# The managed hook is written to a file in memory, for which this limit holds too. .NET itself needs a larger one.
survives_limit_on_file_size() {
    [ "$runtime" = mono ] || return 0
    [ -z "$EMULATOR" ] || { skip "a limit of 0 on the size of files" "QEMU itself dies of it"; return; }
    choose SuddenEnd
    MONO_DISABLE_SHARED_AREA=1 run without_room_in_files profiled output=/dev/null,service "${program[@]}" exit
    exits_printing "under a limit of 0 on the size of files" 7 "orders 5000"
}
on_mono_and_newest_dotnet survives_limit_on_file_size

done_testing
