#!/usr/bin/env bash
# On .NET: real perf, on our jitdump file and our perf map.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling
need_tool perf
perf=(perf --buildid-dir "$PWD/cache")
"${perf[@]}" record -q -e cpu-clock -g -o probe.data true 2> /dev/null || skip_all "the kernel forbids perf events with stacks"

build_on_dotnet Callers
"${perf[@]}" record -q -e cpu-clock -F 200 -g -k 1 -o raw.data logprof record -o a.logprof -e jitdump -- dotnet Callers.dll > /dev/null 2>&1
"${perf[@]}" inject --jit -i raw.data -o jit.data
like "perf names methods and their callers, the framework's too" \
    "$("${perf[@]}" report -i jit.data --stdio --no-children -g folded --sort sym 2> /dev/null)" \
    "Callers:Visit \(string\);System.Array:ForEach[^;]*;Callers:Main \(\)"

build_on_dotnet CoreStacks
DOTNET_EnableWriteXorExecute=0 run "${perf[@]}" record -q -e cpu-clock -F 200 -o raw.data \
    logprof record -o a.logprof -e perfmap -- dotnet CoreStacks.dll spin
is "with DOTNET_EnableWriteXorExecute=0, no message asks for it" "$(grep -F WriteXor <<< "$err")" ""
like "perf then reads the map" "$("${perf[@]}" report -i raw.data --stdio --sort sym 2> /dev/null)" 'CoreStacks:Dispatch \(\)'
load a.logprof
rm "/tmp/perf-$(query '.logs[0].pid').map"

done_testing
