#!/usr/bin/env bash
# `make bench`: bare Mono, the stock log profiler and logprof side by side, taking turns.
# BENCH selects parts (alloc calls threads defaults alloc_sample dotnet service service_memory heap startup memory); RUNS sets how often each command runs.
set -euo pipefail

runs=${RUNS:-5}
workloads=$BUILD_DIR/tests/workloads
read -ra emulator <<< "${EMULATOR:-}"
mono=("${emulator[@]}" "$MONO")
logprof=("${emulator[@]}" "$BUILD_DIR/logprof")
export LD_LIBRARY_PATH=$BUILD_DIR/module:$BUILD_DIR/tests/.libs
coreclr_module=(CORECLR_ENABLE_PROFILING=1 DOTNET_RichDebugInfo=1 "CORECLR_PROFILER={6C6F6770-726F-4F66-8E4E-45544C4F4750}"
    "CORECLR_PROFILER_PATH=$BUILD_DIR/module/libmono-profiler-logprof.so")
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"

command -v mprof-report > /dev/null ||
    { echo "bench: install Mono's stock profiler: libmono-profiler and mono-utils" >&2; exit 1; }
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

CPU=1 WALL=2 MEMORY=3

# measure NAME COMMAND...
measure() {
    "$MEASURE" "$1.times" "${@:2}" > "$1.out" || { echo "bench: failed: ${*:2}" >&2; exit 1; }
}

# median NAME COLUMN
median() {
    cut -d ' ' -f "$2" "$1.times" | sort -g | awk '{ all[NR] = $1 } END { print all[int((NR + 1) / 2)] }'
}

# added NAME COLUMN: over the bare run.
added() {
    calc "$(median "$1" "$2") - $(median bare "$2")"
}

calc() {
    awk "BEGIN { printf \"${2:-%.6f}\", ($1) }"
}

# line MEASURE LOGPROF STOCK RESULT TARGET MET
line() {
    local verdict=MISSED
    [ "$(calc "$6" %d)" = 0 ] || verdict=met
    printf '%-40s %11s %11s %9s  %s\n' "$1" "$2" "$3" "$4" "${5:+$5: $verdict}"
}

# fraction MEASURE LOGPROF STOCK FORMAT TARGET_DIVISOR
fraction() {
    local ratio=noise
    [ "$(calc "($2) <= 0" %d)" = 1 ] || ratio=1/$(calc "($3) / ($2)" %.1f)
    line "$1" "$(calc "$2" "$4")" "$(calc "$3" "$4")" "$ratio" "${5:+1/$5}" "($2) * ${5:-0} <= $3"
}

# A profiler that failed to load would look very fast.
verify() {
    cmp -s bare.out ours.out || { echo "bench: the program's output changed" >&2; exit 1; }
    "${logprof[@]}" check ours.logprof > /dev/null
}

# The floor is what Mono itself spends on calling a module that does nothing.
# versus_stock OPTION CPU_DIVISOR SIZE_DIVISOR NAME PROGRAM [ARGUMENT...]
versus_stock() {
    local options=nodefaults,$1 title="$4, $1" program=("${@:5}")
    rm -f ./*.times ours.logprof stock.mlpd
    for ((run = 0; run < runs; run++)); do
        measure bare "${mono[@]}" "${program[@]}"
        measure stock "${mono[@]}" "--profile=log:$options,output=stock.mlpd" "${program[@]}"
        measure floor "${mono[@]}" "--profile=floor:$1" "${program[@]}"
        measure ours "${mono[@]}" "--profile=logprof:$options,output=ours.logprof" "${program[@]}"
        verify
        [ -z "${EMULATOR:-}" ] || continue
        LD_PRELOAD=$BUILD_DIR/module/compat/libmono-profiler-log.so \
            measure stand-in "${mono[@]}" "--profile=log:$options,output=stand-in.mlpd" "${program[@]}"
        [[ $(head -c 1000 stand-in.mlpd | tr -d '\0') = *logprof* ]] || { echo "bench: the stand-in did not load" >&2; exit 1; }
        measure stock-report mprof-report --traces stock.mlpd
        measure our-report "${logprof[@]}" report ours.logprof
        measure mlpd-report "${logprof[@]}" report stock.mlpd
    done
    measure zip "${mono[@]}" "--profile=log:$options,zip,output=zip.mlpd" "${program[@]}"

    fraction "$title: added CPU" "$(added ours $CPU)" "$(added stock $CPU)" "%.3f s" "$2"
    fraction "$title: the floor" "$(added floor $CPU)" "$(added stock $CPU)" "%.3f s" ""
    line "$title: CPU against the bare run" "$(calc "$(median ours $CPU) / $(median bare $CPU)" "%.2f x")" \
        "$(calc "$(median stock $CPU) / $(median bare $CPU)" "%.1f x")" "" "${slowdown:+$slowdown x}" \
        "$(median ours $CPU) <= ${slowdown:-0} * $(median bare $CPU)"
    fraction "$title: log against zip" "$(stat -c %s ours.logprof) / 1e3" "$(stat -c %s zip.mlpd) / 1e3" "%.0f kB" "$3"
    [ -z "${EMULATOR:-}" ] || return 0
    fraction "$title: added CPU of the stand-in" "$(added stand-in $CPU)" "$(added stock $CPU)" "%.3f s" "$([ "$1" != alloc ] || echo 5)"
    fraction "$title: time to report" "$(median our-report $WALL)" "$(median stock-report $WALL)" "%.3f s" 2
    fraction "$title: the same, on stock's log" "$(median mlpd-report $WALL)" "$(median stock-report $WALL)" "%.3f s" 1
}

bench_alloc() {
    if [ "${EMULATOR:-}" ]; then # smaller, as stock is very slow there
        versus_stock alloc 10 "" trees "$workloads/trees.exe" 1 11
        versus_stock alloc 10 "" orders "$workloads/orders.exe" 15
        return
    fi
    versus_stock alloc 50 15 trees "$workloads/trees.exe"
    versus_stock alloc 50 15 orders "$workloads/orders.exe"
    slowdown=1.3 versus_stock alloc "" 15 mcs "$MCS_EXE" -r:System.Xml.Linq -out:compiled.exe "$SOURCE_DIR/tests/workloads/orders.cs"
}

bench_calls() {
    if [ "${EMULATOR:-}" ]; then
        versus_stock calls "" "" calls "$workloads/calls.exe" 28
        return
    fi
    versus_stock calls 15 4 calls "$workloads/calls.exe"
}

# The threads share the same number of events.
bench_threads() {
    local option threads one
    for option in alloc calls; do
        for threads in 1 2 16 256; do
            rm -f ./*.times
            for ((run = 0; run < runs; run++)); do
                measure bare "${mono[@]}" "$workloads/threads.exe" $threads
                measure floor "${mono[@]}" "--profile=floor:$option" "$workloads/threads.exe" $threads
                measure ours "${mono[@]}" "--profile=logprof:nodefaults,$option,output=ours.logprof" "$workloads/threads.exe" $threads
                verify
            done
            [ $threads != 1 ] || one=$(added ours $CPU)
            line "$threads threads, $option: added CPU" "$(calc "$(added ours $CPU)" "%.3f s")" "" \
                "$(calc "$(added ours $CPU) / $one" "%.2f x")" "1.5 x" "$(added ours $CPU) <= 1.5 * $one"
            line "$threads threads, $option: the floor" "$(calc "$(added floor $CPU)" "%.3f s")" "" "" "" 1
        done
    done
}

# The effect is far below the noise between single runs. So each pair runs at the same time on one
# CPU, where both feel the same noise, and the pairs give a mean with its standard error. They take
# turns at starting first, which is worth about a point. Sets $mean and $error, in percent.
# in_pairs CHECK VARIABLE=VALUE... -- COMMAND...: one of each pair gets the variables.
in_pairs() {
    local check=$1 variables=() cpu=$(($(nproc) - 1)) side
    for ((; $# > 1; )); do
        shift
        [ "$1" != -- ] || break
        variables+=("$1")
    done
    mkdir -p beside
    rm -f ./*.times ours.logprof
    for ((run = 0; run < 2 * runs; run++)); do
        for side in $((run % 2)) $((1 - run % 2)); do
            if ((side)); then
                measure ours env "${variables[@]}" taskset -c $cpu "${@:2}" &
            else
                measure bare env -C beside taskset -c $cpu "${@:2}" &
            fi
        done
        wait
        "$check"
    done
    read -r mean error < <(paste bare.times ours.times | awk '{ print 100 * ($4 / $1 - 1) }' | mean_and_error)
}

# Of the numbers on its input.
mean_and_error() {
    awk '{ sum += $1; squares += $1 * $1 } END { mean = sum / NR; print mean, sqrt((squares / NR - mean * mean) / (NR - 1)) }'
}

# percent_line PROGRAM WHAT TARGET_PERCENT
percent_line() {
    line "$1 ($(calc "$(median bare $CPU)" %.1f) s), $2: added CPU" "$(calc "$mean" %.2f%%)" "" \
        "+-$(calc "$error" %.2f)" "${3:+$3%}" "$mean < ${3:-0}"
}

# side_by_side TITLE OPTIONS TARGET_PERCENT PROGRAM [ARGUMENT...]
side_by_side() {
    in_pairs verify "MONO_ENV_OPTIONS=--profile=logprof:output=ours.logprof,$2" -- "${mono[@]}" "${@:4}"
    percent_line "$1" "${2:-defaults}" "$3"
}

has_trace() {
    [ -s trace.nettrace ] || { echo "bench: EventPipe left no trace" >&2; exit 1; }
}

# EventPipe is set to record collections, images, compilations, locks, exceptions and samples, as our defaults do.
bench_dotnet() {
    has_dotnet || { echo "SKIP .NET: name the dotnet of an SDK with DOTNET="; return; }
    compile_for_dotnet "$SOURCE_DIR/tests/workloads/orders.cs" -optimize+
    local program=("$DOTNET" "$PWD/orders.dll" 6000) ours
    in_pairs verify "${coreclr_module[@]}" LOGPROF_OPTIONS=output=ours.logprof -- "${program[@]}"
    percent_line ".NET orders" defaults 3
    ours=$mean
    in_pairs has_trace DOTNET_EnableEventPipe=1 DOTNET_EventPipeOutputPath=trace.nettrace DOTNET_EventPipeThreadSamplingRate=10 \
        DOTNET_EventPipeConfig=Microsoft-Windows-DotNETRuntime:c019:5,Microsoft-DotNETCore-SampleProfiler:0:5 -- "${program[@]}"
    line ".NET orders: the same, against EventPipe" "$(calc "$ours" %.2f%%)" "$(calc "$mean" %.2f%%)" "+-$(calc "$error" %.2f)" "no more" "$ours <= $mean"
    in_pairs verify "${coreclr_module[@]}" LOGPROF_OPTIONS=output=ours.logprof,alloc-sample -- "${program[@]}"
    percent_line ".NET orders" alloc-sample ""
    local option
    program=("$DOTNET" "$PWD/orders.dll" 500)
    for option in alloc callspec=program; do
        in_pairs verify "${coreclr_module[@]}" LOGPROF_OPTIONS=output=ours.logprof,$option -- "${program[@]}"
        percent_line ".NET orders" $option ""
    done
}

# Enough generics, iterators and lambdas to keep mcs busy for some five seconds.
write_large_source() {
    local copy
    for ((copy = 0; copy < 2000; copy++)); do
        echo "namespace Copy$copy {"
        sed 's/static void Main/static void Start/' "$SOURCE_DIR/tests/workloads/orders.cs"
        echo "}"
    done > large.cs
}

bench_defaults() {
    side_by_side orders "" 1 "$workloads/orders.exe" 1500
    write_large_source
    side_by_side mcs "" 1 "$MCS_EXE" -r:System.Xml.Linq -target:library -out:large.dll "$PWD/large.cs"
}

# The sites are whole stacks, as the exact run ranks them.
bench_alloc_sample() {
    side_by_side orders alloc-sample 5 "$workloads/orders.exe" 1500
    in_pairs true MONO_ENV_OPTIONS=--profile=floor:alloc -- "${mono[@]}" "$workloads/orders.exe" 1500
    percent_line orders "the floor" ""
    local option worst
    for option in alloc alloc-sample; do
        "${mono[@]}" "--profile=logprof:$option,output=$option.logprof" "$workloads/orders.exe" 10000 > /dev/null
        "${logprof[@]}" export --format=folded --kind=alloc-bytes $option.logprof 2> /dev/null |
            sed -E 's/(.*) ([0-9]+)$/\2\t\1/' | sort -rn > $option.sites
    done
    worst=$(awk -F '\t' 'NR == FNR { estimate[$2] = $1; next }
        FNR <= 5 { off = 100 * (estimate[$2] / $1 - 1); off = off < 0 ? -off : off; if (off > worst) worst = off }
        END { print worst }' alloc-sample.sites alloc.sites)
    line "orders, alloc-sample: top 5 sites off by" "$(calc "$worst" %.1f%%)" "" "" "10%" "$worst < 10"
}

# heap_run NAME ENTRIES: the one shot is at the end, so that every run has the same.
heap_run() {
    local options=nodefaults,heapshot-on-shutdown
    measure "$1" "${mono[@]}" "--profile=logprof:$options,output=$1.logprof" "$workloads/heap.exe" "$2"
    measure "$1-decoder" "${logprof[@]}" heap "$1.logprof"
}

# A module of its own times the longest pause from outside, the same way for both.
# pause NAME PROFILER
pause() {
    "${mono[@]}" --profile=pauses "--profile=$2" "$workloads/heap.exe" \
        2>> "$1-pause.times" > /dev/null
}

bench_heap() {
    rm -f ./*.times
    local options=nodefaults,heapshot-on-shutdown
    for ((run = 0; run < runs; run++)); do
        heap_run ours 1000000
        pause ours "logprof:$options,output=ours.logprof"
        pause stock "log:$options,output=stock.mlpd"
        measure stock-decoder mprof-report --traces stock.mlpd
    done
    measure zip "${mono[@]}" "--profile=log:$options,zip,output=zip.mlpd" "$workloads/heap.exe"
    fraction "heap: log against zip" "$(stat -c %s ours.logprof) / 1e3" "$(stat -c %s zip.mlpd) / 1e3" "%.0f kB" 2
    fraction "heap: pause with the shot" "$(median ours-pause 1)" "$(median stock-pause 1)" "%.3f s" 1
    fraction "heap: time to decode" "$(median ours-decoder $WALL)" "$(median stock-decoder $WALL)" "%.3f s" 1
    fraction "heap: memory to decode" "$(median ours-decoder $MEMORY) / 1e3" "$(median stock-decoder $MEMORY) / 1e3" "%.0f MB" 1
    heap_run tenfold 10000000
    line "heap, ten times the size: time" "$(calc "$(median tenfold-decoder $WALL) / $(median ours-decoder $WALL)" "%.1f x")" "" "" "" 1
    line "heap, ten times the size: memory" "$(calc "$(median tenfold-decoder $MEMORY) / $(median ours-decoder $MEMORY)" "%.1f x")" "" "" "" 1
}

bench_startup() {
    rm -f ./*.times ours.logprof
    for ((run = 0; run < 8 * runs; run++)); do
        measure bare "${mono[@]}" "$workloads/hello.exe"
        measure ours "${mono[@]}" --profile=logprof:output=ours.logprof "$workloads/hello.exe"
        verify
    done
    measure stock "${mono[@]}" --profile=log:output=stock.mlpd "$workloads/hello.exe"
    line "hello, defaults: added wall time" "$(calc "1e3 * $(added ours $WALL)" "%.1f ms")" \
        "$(calc "1e3 * $(added stock $WALL)" "%.0f ms")" "" "20 ms" "$(added ours $WALL) < 0.02"
}

# memory OPTION NAME ARGUMENT
memory() {
    rm -f ./*.times ours.logprof
    for ((run = 0; run < 3; run++)); do
        measure bare "${mono[@]}" "$workloads/$2.exe" "$3"
        measure ours "${mono[@]}" "--profile=logprof:$1,output=ours.logprof" "$workloads/$2.exe" "$3"
        verify
    done
    line "$2 $3, $1: added memory" "$(calc "$(added ours $MEMORY) / 1e3" "%.1f MB")" "" "" "32 MB" \
        "$(added ours $MEMORY) < 32e3"
}

# Each second run is about ten times as long as the first.
bench_memory() {
    memory alloc orders 100
    memory alloc orders 1000
    memory calls calls 32
    memory calls calls 37
    memory alloc,calls,rotate=1M,keep=2 churn 20
    memory alloc,calls,rotate=1M,keep=2 churn 200
}

# shellcheck source=tests/bench/service.sh
. "$SOURCE_DIR/tests/bench/service.sh"

printf '%-40s %11s %11s %9s  %s\n' "Medians of $runs runs${EMULATOR:+, emulated}" logprof stock ratio target
parts="alloc calls"
[ "${EMULATOR:-}" ] || parts+=" threads defaults alloc_sample dotnet service service_memory heap startup memory"
for part in ${BENCH:-$parts}; do
    "bench_$part"
done
