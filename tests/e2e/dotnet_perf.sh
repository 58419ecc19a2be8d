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
"${perf[@]}" record -q -e cpu-clock -F 200 -g -k 1 -o raw.data logprof record -o a.logprof -e jitdump,lines -- dotnet Callers.dll > /dev/null 2>&1
"${perf[@]}" inject --jit -i raw.data -o jit.data
like "perf names methods and their callers, the framework's too" \
    "$("${perf[@]}" report -i jit.data --stdio --no-children -g folded --sort sym 2> /dev/null)" \
    "Callers:Visit \(string\);System.Array:ForEach[^;]*;Callers:Main \(\)"
line=$(grep -n -F 'i < rounds' "$SOURCE_DIR/tests/programs/Callers.cs" | cut -d : -f 1)
like "perf has the line of the program's loop" \
    "$("${perf[@]}" report -i jit.data --stdio --no-children -g none --symbols 'Callers:Leaf (int)' --sort srcline 2> /dev/null | grep -v '^#' | head -n 1)" \
    "Callers.cs:$line"

# lines_in_dump: how many methods have line records in a new jitdump file of Callers.
lines_in_dump() {
    rm jit-*.dump
    checked logprof record -o a.logprof -e nodefaults,jitdump,lines -- dotnet Callers.dll > /dev/null 2>&1
    logprof dump jit-*.dump | awk '$1 == "debug_info" { count++ } END { print count + 0 }'
}
mv Callers.pdb other.pdb
checked compile_for_dotnet "$SOURCE_DIR/tests/programs/Callers.cs" -optimize+ -debug:embedded
at_least "an embedded PDB gives lines too" "$(lines_in_dump)" 7
checked compile_for_dotnet "$SOURCE_DIR/tests/programs/Callers.cs" -debug:portable
mv other.pdb Callers.pdb
is "the PDB of another build gives none" "$(lines_in_dump)" 0

build_on_dotnet CoreStacks
DOTNET_EnableWriteXorExecute=0 run "${perf[@]}" record -q -e cpu-clock -F 200 -o raw.data \
    logprof record -o a.logprof -e perfmap -- dotnet CoreStacks.dll spin
is "with DOTNET_EnableWriteXorExecute=0, no message asks for it" "$(grep -F WriteXor <<< "$err")" ""
like "perf then reads the map" "$("${perf[@]}" report -i raw.data --stdio --sort sym 2> /dev/null)" 'CoreStacks:Dispatch \(\)'
load a.logprof
rm "/tmp/perf-$(query '.logs[0].pid').map"

done_testing
