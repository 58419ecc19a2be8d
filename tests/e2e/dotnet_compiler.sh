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
expected="$status [$out] $(sha256sum Roots.dll)"
like "the compiler works" "$expected" "^0 .*Roots.dll$"

choices=("" sample-real alloc alloc-sample calls heapshot=200ms heapshot-on-shutdown "alloc,heapshot=200ms" control lines
    jitdump rotate=20k)
[ -z "${QUICK:-}" ] || choices=("alloc,heapshot=200ms,heapshot-on-shutdown,control,lines,sample-real" "alloc-sample,callspec=N:Microsoft.CodeAnalysis.Emit")
for server in 0 1; do
    for options in "${choices[@]}"; do
        label="server GC $server, options [$options]"
        rm -f Roots.dll csc.logprof* jit-*.dump
        DOTNET_gcServer=$server run logprof record -o csc.logprof -e "$options" -- "${compile[@]}"
        is "output and status are unchanged" "$status [$out] $(sha256sum Roots.dll)" "$expected"
        logprof report --json --section=cpu csc.logprof* > "$scratch/report.json"
        is "the log is complete, and has the compiler's methods" \
            "$(query '[.complete, .lost_events, any(.samples[]; .method | startswith("Microsoft.CodeAnalysis."))]')" "[true,0,true]"
        [ "$ARCH" != x86_64 ] ||
            between "few samples lose their callers" \
                "$(query '.samples | (map(select(.method == "[stack cut]").total_ns) | add // 0) / (map(.self_ns) | add)')" 0 0.1
    done
done

done_testing
