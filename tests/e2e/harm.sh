#!/usr/bin/env bash
# The differential test of harm: a program behaves the same unprofiled and under each family of options.
# Every option of the module belongs to one of the families here.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly

families=(
    ""
    "nodefaults,zip,label=team=harm"
    "sample=5000,gc,jit,exception,monitor"
    "sample-real=1000"
    "alloc,maxframes=64"
    "alloc-sample,exception-messages"
    "service,requests,awaits,waits"
    "calls,calldepth=200"
    "callspec=program"
    "heapshot"
    "alloc,heapshot=100ms,heapshot-on-shutdown"
    "control,paused,alloc"
    "lines,jitdump,perfmap"
    "rotate=100ms,keep=1000"
)
mono_families=("gcmove,gcroot,gchandle,finalization,counter")
everything=service,sample=1000,sample-real,alloc,callspec=program,heapshot,control,rotate=1s,exception-messages

if has_part mono; then
    provide logprof-stub "$BUILD_DIR/logprof-stub"
    checked logprof-stub --profile=logprof:help demo | sed -nE 's/^  (\[no\])?([a-z-]+).*/\2/p' > options
    succeeds "the help lists options" test -s options
    is "every option is in a family" \
        "$(grep -vxFf <(IFS=,; tr , '\n' <<< "help,output,${families[*]},${mono_families[*]}" | cut -d = -f 1) options)" ""
fi

$CC -shared -fPIC -pthread "$SOURCE_DIR/tests/helpers/hostlib.c" -o "$scratch/bin/libhost.so"
LD_LIBRARY_PATH+=:$scratch/bin

# Runs the program without the profiler, and keeps what it did for compare.
run_unprofiled() {
    run "${program[@]}" "$plugins"
    bare_status=$status bare_out=$out bare_err=$err
}

# compare OPTIONS: runs the program under these, and compares it with the last unprofiled run.
compare() {
    rm -f run.log*
    [[ $1 != *perfmap* ]] || local -x DOTNET_EnableWriteXorExecute=0 # or a line advises that
    TEST_TIMEOUT=$([ "$EMULATOR" ] && echo 300 || echo 50) run profiled "output=run.log,$1" "${program[@]}" "$plugins"
    exits_printing "[$1]" "$bare_status" "$bare_out"
    is "[$1]: standard error is unchanged" "$err" "$bare_err"
    logprof report --json --section=summary,heapshots run.log* > "$scratch/report.json"
    log_is_whole "[$1]"
    is "[$1]: the log ends with the program's exit" "$(query '.logs[-1].ended_by')" exit
    if [[ $1 = *heapshot* ]]; then
        at_least "[$1]: the log has heap shots" "$(query '.heapshots | length')" 1
        is "[$1]: no note is about them" "$(query '.notes | map(select(test("shot")))')" "[]"
    fi
    rm -f "/tmp/perf-$(query '.logs[0].pid').map"
}

answers_control() {
    may_fail logprof control "$1" status > /dev/null 2>&1
}

# Ends and begins recordings for as long as the program runs.
compare_with_restarts() {
    local pid round=0 families=("alloc,sample=2000" nodefaults "sample-real=1000,heapshot" "alloc,calls,rotate=100ms")
    rm -f run.log*
    # The shell has a background job ignore the first two signals, and nohup the third. The unprofiled run has none ignored.
    env --default-signal=INT,QUIT,HUP profiled output=run.log,control,alloc,callspec=program "${program[@]}" "$plugins" > out 2> err < /dev/null &
    pid=$!
    await answers_control $pid
    while may_fail logprof control --timeout=100 $pid end > /dev/null 2>&1 &&
        may_fail logprof control --timeout=100 $pid begin -o "run.log.later$round" -e "${families[round % ${#families[@]}]}" > /dev/null 2>&1; do
        round=$((round + 1))
    done
    AWAIT_TIMEOUT=300 reap $pid
    status=$? out=$(cat out)
    exits_printing "[restarts]" "$bare_status" "$bare_out"
    is "[restarts]: standard error is unchanged" "$(cat err)" "$bare_err"
    at_least "[restarts]: there were several" $round 2
    logprof report --json --section=summary run.log* > "$scratch/report.json"
    log_is_whole "[restarts]"
}

compare_all() {
    local options chosen=("${families[@]}")
    [ "$runtime" = dotnet ] || chosen+=("${mono_families[@]}")
    ! is_quick_emulation || chosen=("$everything")
    plugins=$(domain_count 3)
    choose Everyday
    run_unprofiled
    exits_showing "unprofiled, the program finds nothing wrong" 3 "^wrong results: 0.*stray signals: 0.cancelled threads: 1.faults missed: 0.\
interrupted sleeps: 0.received: hello.timed out.depth: 1000.plug-ins: 100.*child: 143.\
awaited: True, False, outer, none.unlistable assemblies: [0-9]+.collector: "
    says_nothing unprofiled
    for options in "${chosen[@]}"; do
        compare "$options"
    done
    compare_with_restarts

    [ "$runtime" = dotnet ] || return 0
    like "background collection is on" "$bare_out" "collector: Interactive.no-GC region: True"
    DOTNET_gcServer=1 COMPlus_gcServer=1 run_unprofiled
    DOTNET_gcServer=1 COMPlus_gcServer=1 label+=", server GC" compare $everything
}
on_each_runtime compare_all

done_testing
