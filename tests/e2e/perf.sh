#!/usr/bin/env bash
# Real perf, on our jitdump file and our perf map.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
need_tool perf
[ -z "$EMULATOR" ] || skip_all "the kernel's perf events do not reach into an emulated process"
perf() {
    command perf --buildid-dir "$PWD/cache" "$@"
}
perf record -q -e cpu-clock -g -o probe.data true 2> /dev/null || skip_all "the kernel forbids perf events with stacks"

mkdir dumps
perf record -q -e cpu-clock -F 200 -g -k 1 -o raw.data \
    mono --profile=logprof:jitdump=dumps,lines,output=a.logprof "$programs/Callers.exe" > output
is "the program is unharmed" "$(cat output)" "done"
perf inject --jit -i raw.data -o jit.data
line=$(grep -n -F 'i < rounds' "$SOURCE_DIR/tests/programs/Callers.cs" | cut -d : -f 1)
like "perf report names the method and its line" \
    "$(perf report -i jit.data --stdio --no-children -g none --sort sym,srcline 2> /dev/null | grep -v '^#' | head -n 1)" \
    "Callers:Leaf \(int\) +Callers.cs:$line"
like "perf report names its callers" "$(perf report -i jit.data --stdio --no-children -g folded --sort sym 2> /dev/null)" \
    "Callers:Leaf \(int\);Callers:Shallow \(\);Callers:Main \(\)"
[[ $(mono --version) = *"version 5."* ]] ||
    like "perf report names callers in the framework" "$(perf report -i jit.data --stdio --no-children -g folded --sort sym 2> /dev/null)" \
        "Callers:Visit \(string\);System.Array:ForEach[^;]*;Callers:Main \(\)"

perf record -q -e cpu-clock -F 200 -o map.data \
    mono --profile=logprof:perfmap,output=b.logprof "$programs/CpuSplit.exe" > /dev/null
like "the perf map gives names without perf inject" \
    "$(perf report -i map.data --stdio --sort sym 2> /dev/null | grep -v '^#' | head -n 1)" "CpuSplit:Hot \(uint,int\)"
load b.logprof
rm "/tmp/perf-$(query '.logs[0].pid').map"

done_testing
