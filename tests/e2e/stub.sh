#!/usr/bin/env bash
# The stub's scenarios against the ground truth that they print.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_part mono
provide logprof-stub "$BUILD_DIR/logprof-stub"
export G_SLICE=always-malloc # GLib's own allocator looks like a race to ThreadSanitizer

# The loaded log in the form of the ground truth: KIND, NAME, COUNT, BYTES. A sample may catch a thread
# that is still QEMU's own.
reported() {
    {
        query '(.calls[] | ["call", .method, .calls, 0]),
            (.jit[] | ["jit", .method, .compilations, .code_bytes]),
            (.locks[] | ["lock", .class, .contentions, 0]),
            (.spans[] | ["span", .name, .count, 0]),
            (.threads[] | select(.name | startswith("qemu-") | not) | ["thread", .name, 1, 0]),
            (.domains | group_by(.name)[] | ["domain", .[0].name, length, 0]),
            (.other_pauses | ["pause", "", .count, 0]),
            (.gc | to_entries[] | .key as $number | .value | (.heaps | [.gen0, .gen1, .gen2, .loh, .poh]) as $heaps |
                ["gc", "\($number): generation \(.generation), heaps \($heaps | join(" "))", 1, .heap_bytes])
            | @tsv'
        paste <(folded alloc-count | sed -E 's/^(.*) /allocation\t\1\t/') <(folded alloc-bytes | sed 's/.* //')
        folded exception | sed -E 's/^(.*) (.*)/exception\t\1\t\2\t0/'
    } | sort
}

# ran_to_its_end: for the stub's last run and the loaded log.
ran_to_its_end() {
    exits "the stub" 0
    says_nothing "the stub"
    is "the log is complete" "$(query .complete)" true
}

# matches_truth SCENARIO
matches_truth() {
    label=$1${variant:+ ($variant)}
    run logprof-stub --profile=logprof:alloc,calls,output=stub.logprof "$1"
    load stub.logprof
    ran_to_its_end
    between "there is a ground truth" "$(wc -l <<< "$out")" 20 1000
    is "the report equals the ground truth" "$(diff <(reported) <(sort <<< "$out"))" ""
}

matches_truth threads
threads_truth=$out
run logprof-stub threads
is "the ground truth is the same without a profiler" "$(diff <(echo "$out") <(echo "$threads_truth"))" ""

matches_truth demo
demo_truth=$out
if [ "$ARCH" = generic ]; then
    is "every stack came from the runtime's walker" "$(query .stack_fallbacks)" "$(query '[.allocations[].count, .locks[].contentions] | add')"
else
    is "every stack came from stepping through the machine code" "$(query .stack_fallbacks)" 0
fi
is "the plug-ins had the same address" "$(logprof dump "$log" | grep -o 'Plugin.:Run.*address=\w*' | sed 's/.*=//' | uniq -c | xargs | cut -d ' ' -f 1)" 3
like "the GC report has the heaps" "$(logprof report --section=gc "$log")" "gen0 262 kB, .*loh 100 kB, poh 4.10 kB"
is "a wait for a lock has its stack" "$(folded lock | sed 's/ [0-9]*$//')" "App:Audit ();Ledger"
between "a span holds the one within it" "$(query '.spans | INDEX(.name) | .collect.total_ns / .allocate.total_ns')" 1e-6 1

run logprof record -o recorded.logprof -e alloc,calls -- logprof-stub demo
load recorded.logprof
is "under logprof record, the report equals the ground truth" "$(diff <(reported) <(sort <<< "$demo_truth"))" ""

label=spin
run logprof-stub --profile=logprof:sample=1000,output=spin.logprof spin
load spin.logprof
ran_to_its_end
if [ "$ARCH" = generic ]; then
    between "samples give the innermost function" "$(query '.samples | (map(select(.assembly == "logprof-stub").self_ns) | add) / (map(.self_ns) | add)')" 0.9 1
elif [[ $CFLAGS = *sanitize=thread* ]]; then
    skip "the split" "ThreadSanitizer holds signals back until the next library call"
else
    between "Hot has 75%, before and after its move" "$(share cpu ';App:Hot \(\)$' ';App:(Hot|Cold) \(\)$')" 0.68 0.82
    between "stacks are whole" "$(share cpu ';main;.*;App:Spin \(\);.*;App:(Hot|Cold) \(\)$' .)" 0.9 1
fi

if [[ $ARCH = aarch64 && $EMULATOR ]]; then
    QEMU_PAGESIZE=65536 variant="64 KiB pages" matches_truth threads
fi

label=
run logprof-stub --profile=absent demo
exits_saying "a module that is missing" 1 "libmono-profiler-absent.so: cannot open shared object"
prints_nothing "a module that is missing"
ln -s "$BUILD_DIR/module/libmono-profiler-logprof.so" libmono-profiler-other.so
LD_LIBRARY_PATH=$PWD run logprof-stub --profile=other demo
exits_saying "a module without the function" 1 "undefined symbol: mono_profiler_init_other"
run logprof-stub nothing
exits "an unknown scenario" 2

done_testing
