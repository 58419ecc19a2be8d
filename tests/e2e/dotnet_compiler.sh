#!/usr/bin/env bash
# The SDK's C# compiler gives the same output under every option. QUICK combines the options into fewer runs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling

references=("$(newest_in_dotnet packs/Microsoft.NETCore.App.Ref)"/ref/*/System.{Runtime,Collections,Console,Threading,Threading.Thread,Runtime.InteropServices}.dll)
compile=(dotnet "$(newest_in_dotnet sdk)/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -deterministic -optimize+
    "${references[@]/#/-r:}" -out:Roots.dll "$SOURCE_DIR/tests/programs/Roots.cs")
run "${compile[@]}"
exits "the compiler by itself" 0
succeeds "the compiler by itself writes its assembly" mv Roots.dll expected.dll
expected_output=$out

choices=("" sample-real alloc alloc-sample calls heapshot=200ms heapshot-on-shutdown "alloc,heapshot=200ms" control lines
    jitdump rotate=20k)
[ -z "${QUICK:-}" ] || choices=("alloc,heapshot=200ms,heapshot-on-shutdown,control,lines,sample-real" "alloc-sample,callspec=N:Microsoft.CodeAnalysis.Emit")
# A sample that has only its innermost frame is mostly in the runtime, so it takes more of them to meet the compiler.
[ "$ARCH" != generic ] || choices=("${choices[@]/%/,sample=2000}")
for server in 0 1; do
    for options in "${choices[@]}"; do
        label="server GC $server, options [$options]"
        rm -f Roots.dll csc.logprof* jit-*.dump
        DOTNET_gcServer=$server run logprof record -o csc.logprof -e "$options" -- "${compile[@]}"
        exits_printing "the compiler" 0 "$expected_output"
        same_file "the compiler writes the same assembly" Roots.dll expected.dll
        logprof report --json --section=cpu csc.logprof* > "$scratch/report.json"
        log_is_whole "the recording"
        is "samples have the compiler's methods" "$(query 'any(.samples[]; .method | startswith("Microsoft.CodeAnalysis."))')" true
        [ "$ARCH" != x86_64 ] ||
            between "few samples lose their callers" \
                "$(query '.samples | (map(select(.method == "[stack cut]").total_ns) | add // 0) / (map(.self_ns) | add)')" 0 0.1
    done
done

done_testing
