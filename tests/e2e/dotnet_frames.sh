#!/usr/bin/env bash
# On .NET: every kind of frame leads to its true caller, from any instruction.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling_on_any_cpu

# The end of a stack that is in one of the program's methods. Constructors, which the runtime calls, are left out.
in_own_code='(RyuJitFrames|Visitor[^;]*):[A-Z][^;]*$'

# Reads folded stacks, and prints them from Main on with bare names, as in "Main;Drive;Small 100". Those that
# have no Main are left whole.
short_names() {
    sed -E 's/^(.*;)?RyuJitFrames:Main /Main /; s/ \([^)]*\)//g; s/<[^>]*>//g; s/[^;]*://g'
}

# paths_to_leaf TAIL_PATH: all paths that the program's header gives.
paths_to_leaf() {
    printf 'Main;Drive;%s;Leaf\n' Small Registers Arguments Medium MediumArguments Pages ManyPages Alloca AllocaPages \
        Finally Replaced 'Dispatch;Visit' 'Precompiled;ForEach;Visit' "$1" | sort
}

token_counts() {
    folded alloc-count | grep ';Token ' | short_names | awk '{ sum[$1] += $2 } END { for (path in sum) print path, sum[path] }' | sort
}

# Prints the stacks of the samples that were taken in the program's own code, one of each.
own_stacks() {
    folded cpu | grep -E "$in_own_code" | short_names | cut -d ' ' -f 1 | sort -u
}

# QEMU delivers signals only at the start of a basic block, unless it runs one instruction at a time, which is slow.
# The variable for that has had two names.
sample_shapes() {
    if is_quick_emulation; then
        profile_dotnet RyuJitFrames sample=1000 2000
    else
        QEMU_SINGLESTEP=1 QEMU_ONE_INSN_PER_TB=1 profile_dotnet RyuJitFrames sample=1000 10000
    fi
}

# check_tier NAME TAIL_PATH
check_tier() {
    variant=$1 profile_dotnet RyuJitFrames alloc alloc
    ran_unharmed "done"
    is "each shape has its 100 objects" "$(token_counts)" "$(paths_to_leaf "$2" | sed 's/$/;Token 100/')"
    between "stacks seldom need the runtime's walker" "$(query .stack_fallbacks)" 0 50

    variant=$1 sample_shapes
    ran_unharmed "done"
    { paths_to_leaf "$2" && printf 'Main;Drive;%s\n' {,Medium}'Arguments;Ten' Tail UsedMs; } |
        awk -F ';' -v OFS=';' '{ for (; NF > 0; NF--) print }' | sort -u > possible
    own_stacks > sampled
    at_least "the samples are spread over the program" "$(wc -l < sampled)" 15
    is "every sample in the program has a true stack" "$(comm -23 sampled possible)" ""
    is "those stacks go on to the C library" "$(weight cpu "^\[stack cut\];.*$in_own_code")" 0
    is "stubs keep their callers" "$(weight cpu '^\[stack cut\];\(trampoline\) runtime$')" 0
}

DOTNET_TieredCompilation=0 check_tier optimized Successor

# Methods stay unoptimized, except that loops are replaced after a few rounds.
DOTNET_TC_CallCounting=0 DOTNET_TC_OnStackReplacement_InitialCounter=10 DOTNET_OSR_HitLimit=1 \
    check_tier unoptimized 'Tail;Successor'
is "the loop was replaced on the stack" "$(row jit 'RyuJitFrames:Replaced (int)' '.tiers["tier1-osr"]')" 1

done_testing
