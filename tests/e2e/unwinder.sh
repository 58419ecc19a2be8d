#!/usr/bin/env bash
# Our unwinder against Mono's walker, at every allocation.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

# compare LABEL FEWEST_ALLOCATIONS PROGRAM [ARGUMENT...]
compare() {
    label=$1
    LD_LIBRARY_PATH+=:$BUILD_DIR/tests/.libs run mono --profile=oracle:walker.folded \
        --profile=logprof:alloc,maxframes=9999,output=ours.logprof "${@:3}"
    exits "the program" 0
    says_nothing "the program"
    load ours.logprof
    folded alloc-count --runtime-names > ours.folded
    checked awk -f "$SOURCE_DIR/tests/lib/compare_stacks.awk" ours.folded walker.folded > differences
    is "no frame is wrong or missing" "$(head -n -1 differences)" ""
    local compared blind fallbacks
    read -r compared blind < <(tail -n 1 differences)
    fallbacks=$(query .stack_fallbacks)
    between "enough allocations were compared" "$compared" "$2" 1e9
    echo "# $label: $fallbacks of $compared stacks fell back on Mono's walker" \
        "($(jq -n "$fallbacks * 10000 / $compared | round / 100")%); $blind were in its blind spot"
    [ "$ARCH" = generic ] ||
        between "the stacks came from our unwinder" "$fallbacks" 0 $((compared / 100))
}

if is_quick_emulation; then
    compare mcs 10000 "$MCS_EXE" -noconfig -out:compiled.exe "$SOURCE_DIR/tests/workloads/trees.cs"
else
    compare mcs 100000 "$MCS_EXE" -r:System.Xml.Linq -out:compiled.exe "$SOURCE_DIR/tests/workloads/orders.cs"
fi
compare orders 80000 "$BUILD_DIR/tests/workloads/orders.exe" 5
compare Handlers 13000 "$programs/Handlers.exe" "$(domain_count 5)"
compare SearchCallback 5000 "$programs/SearchCallback.exe"
compare NativeThreads 1000 "$programs/NativeThreads.exe"

done_testing
