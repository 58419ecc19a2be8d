#!/usr/bin/env bash
# At every instruction of .NET's precompiled code for aarch64, our unwind rule is the one that the compiler recorded.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
[ "$ARCH" = aarch64 ] || skip_all "this is a test of the back end for aarch64"
need_part recorder
[ -x "${EMULATED_DOTNET:-}" ] || skip_all ".NET for aarch64 is not installed; scripts/cross does that"
provide arm64_unwind_codes "$BUILD_DIR/tests/helpers/arm64_unwind_codes"

images='*'
! is_quick_emulation || images=System.Private.CoreLib
# shellcheck disable=SC2086 # it may be a pattern
run arm64_unwind_codes "${EMULATED_DOTNET%/*}"/shared/Microsoft.NETCore.App/*/$images.dll
exits "the comparison" 0
read -r methods handlers instructions differences < <(tail -n 1 <<< "$out")
at_least "methods are compared" "$methods" 20000
at_least "handlers are compared" "$handlers" 1000
is "the rules agree at all instructions" "$differences$(sed '$d' <<< "$out")" 0
echo "# $instructions instructions of $methods methods and $handlers handlers"

done_testing
