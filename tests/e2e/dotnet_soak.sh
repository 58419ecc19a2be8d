#!/usr/bin/env bash
# On each version of .NET: assemblies come and go under a stream of heap shots, while threads stall at random.
# Only scripts/soak runs this, and it sets SOAK_RUNS.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_dotnet_profiling

$CC -shared -fPIC -D_GNU_SOURCE "$SOURCE_DIR/tests/helpers/jitter.c" -o "$scratch/jitter.so"
families=(
    "heapshot=10ms,service"
    "heapshot,alloc,sample=1000,exception-messages"
    "heapshot=10ms,callspec=program,alloc-sample,sample-real=200,rotate=500ms,keep=1000"
)

soak() {
    [ "$runtime" = dotnet ] || return 0
    local number options version=$label
    choose PluginChurn
    for ((number = 0; number < ${SOAK_RUNS:?}; number++)); do
        options=${families[number % ${#families[@]}]}
        label="$version, run $number, $options"
        rm -f run.log*
        run profiled "output=run.log,$options" env LD_PRELOAD="$scratch/jitter.so" JITTER_ODDS=200 MALLOC_PERTURB_=165 \
            COMPlus_gcServer=$((number % 2)) "${program[@]}"
        logprof report --json --section=summary,heapshots run.log* > "$scratch/report.json"
        ran_unharmed "visits: 45"
        is "the log has heap shots" "$(query '.heapshots | length > 0')" true
    done
}
on_each_runtime soak

done_testing
