#!/usr/bin/env bash
# On each version of .NET: inlined methods have frames and lines of their own.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_dotnet_profiling
[ "$ARCH" != generic ] || skip_all "stacks come from the runtime's walker on this CPU"
export COMPlus_TieredCompilation=0

# line_of COMMENT: the line of Inlined.cs that has it.
line_of() {
    grep -n -F "// $1" "$SOURCE_DIR/tests/programs/Inlined.cs" | cut -d : -f 1
}

# stacks_of KIND CLASS: its folded stacks from Main on, without parameters or generated names.
stacks_of() {
    folded "$1" | sed -nE "s/ \([^;]*\)//g; s/\(wrapper dynamic-method\)[^;]*/generated/; s/.*(Inlined:Main;.*;$2 [0-9]+)$/\1/p" | sort
}

# record_inlined OPTIONS SECONDS
record_inlined() {
    rm -f run.log
    run logprof record -o run.log -e "$1" -- "${program[@]}" "$2"
    exits_printing "the program" 0 "done"
    load run.log
}

check_inlined_frames() {
    [ "$runtime" = dotnet ] || return 0
    choose Inlined
    record_inlined alloc 0
    is "optimisation is on" "$(query '[.jit[].method | select(test("^(Pricing|Orders):[A-Z]"))]')" "[]"
    is "a handler is not lost in its generated caller, and a method that has returned is on no stack" "$(stacks_of alloc-count Receipt)" \
        "Inlined:Main;Inlined:Ship;Inlined:Deliver;Receipt 100"$'\n'"Inlined:Main;generated;Routes:Handle;Inlined:Deliver;Receipt 100"
    is "nor does it get its caller's allocation" "$(stacks_of alloc-count Parcel)" "Inlined:Main;Inlined:Ship;Parcel 100"
    is "a note says so if the runtime does not tell what it inlines" \
        "$(query 'any(.notes[]; contains("inlined have no frames"))')" "$( ((dotnet_major < 7)) && echo true || echo false)"
    ((dotnet_major >= 7)) || return 0
    is "an inlined method has its allocations" "$(stacks_of alloc-count Order)" "Inlined:Main;Inlined:Take;Orders:Make;Order 100"
    is "so has one that is a single expression" "$(stacks_of alloc-count 'Box<Note>')" "Inlined:Main;Inlined:Take;Orders:Wrap;Box<Note> 100"
    is "the allocation of its argument is its caller's" "$(stacks_of alloc-count Note)" "Inlined:Main;Inlined:Take;Note 100"
    is "a string goes to the inlined method that asked for it" "$(weight alloc-count 'Inlined:Stamp [^;]*;Orders:Label .*;System.String$')" 100
    is "an inlined method has its exception" "$(stacks_of exception System.ArgumentException)" \
        "Inlined:Main;Inlined:Take;Orders:Check;System.ArgumentException 1"
    DOTNET_RichDebugInfo=0 record_inlined alloc 0
    like "without the runtime's setting, a note names it" "$(query .notes)" "inlined have no frames.*DOTNET_RichDebugInfo=1"
}
on_each_runtime check_inlined_frames

# With 250 samples a second, 5 points are over four standard errors.
label=samples
build_on_dotnet Inlined
program=(dotnet Inlined.dll)
record_inlined sample=1000,lines 6
between "the long loop has 75%" "$(share cpu ':Checkout [^;]*;Pricing:Hash [^;]*$' ':Checkout ')" 0.70 0.80
between "the short loop, two levels down, has 25%" "$(share cpu ':Checkout [^;]*;Pricing:Tax [^;]*;Pricing:Round [^;]*$' ':Checkout ')" 0.20 0.30
rows=$(logprof report --section=cpu run.log | tr -s ' \n' ' ')
like "the long loop has its line and its caller's" "$rows" \
    "at Inlined.cs:$(line_of 'the long loop') <- Inlined:Checkout at Inlined.cs:$(line_of 'the call of Hash')"
like "each frame of the short loop has its line" "$rows" \
    "at Inlined.cs:$(line_of 'the short loop') <- Pricing:Tax at Inlined.cs:$(line_of 'the call of Round') <- Inlined:Checkout at Inlined.cs:$(line_of 'the call of Tax')"

done_testing
