#!/usr/bin/env bash
# Stacks through each form of prologue and epilogue that Mono compiles.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

if [ "${LIKE_DOTNET:-}" ]; then
    run mono "$programs/FrameShapes.exe" prologue
    exits_printing "the imitation saves r15, as the Mono inside .NET does" 0 "EB 6F"
fi

# own_frames KIND: the folded stacks from Main on, with bare names.
own_frames() {
    folded "$1" | sed -E 's/^[^[].*FrameShapes:Main /Main /; s/FrameShapes://g; s/ \([^;]*\)//g'
}

profile FrameShapes alloc
ran_unharmed "done"
is "a stack in a finally block has no frame that is being unwound" "$(own_frames alloc-count | grep ';Marker ' | sort)" \
    "$(printf 'Main;Unwind;%s;Marker 20\n' BigFrame Everything ManyArguments ManyFloats Plain)"

if [ "$ARCH" = generic ]; then
    skip "our own unwinder" "this build leaves stacks to the runtime"
    done_testing
    exit
fi
is "no stack came from Mono's walker" "$(query .stack_fallbacks)" 0

# QEMU delivers signals only between blocks of code, unless it takes single steps.
QEMU_SINGLESTEP=1 variant=sampled profile FrameShapes sample=1000 1500
ran_unharmed "done"
small='(Plain|ManyArguments|ManyFloats)'
at_least "there are samples in the small methods" "$(weight cpu "FrameShapes:$small [^;]*$")" 1e8
is "no sample in them loses a caller or gains one" \
    "$(own_frames cpu | grep -E "(^|;)$small(;Callee)? [0-9]+$" | grep -vE "^Main;(Spin|Unwind);$small(;Callee)? ")" ""

done_testing
