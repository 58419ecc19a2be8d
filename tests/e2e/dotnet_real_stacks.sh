#!/usr/bin/env bash
# Stacks of real .NET programs are whole: an ASP.NET Core service under load, the C# compiler and PowerShell.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling
[ "$ARCH" != generic ] || skip_all "a sample has no callers on this CPU"

# record_real LABEL OUTPUT COMMAND...: each program runs for several seconds, so that no single sample is 0.5% of them.
record_real() {
    label=$1
    rm -f real.log*
    run logprof record -o real.log -e sample=1000,maxframes=2000 -- "${@:3}"
    exits_printing "the program" 0 "$2"
    load real.log
    echo "# $label: $(jq -n "$(cut_share) * 1e5 | round / 1e3")% of $(weight cpu .) ns is in cut stacks"
    between "under 0.5% of the CPU time is in cut stacks" "$(cut_share)" 0 0.005
}

# agrees_with_walker HAS_INLINED_FRAMES
agrees_with_walker() {
    folded cpu --runtime-names | checked awk -v inlined="$1" -f "$SOURCE_DIR/tests/lib/witnessed.awk" witnessed - > differences
    is "stacks agree with the runtime's walker" "$(head -n -1 differences)" ""
    at_least "enough of them were compared" "$(tail -n 1 differences)" 100e6
}

if [ -x "${ASPNETCORE_DOTNET:-}" ]; then
    checked compile_for_aspnetcore "$SOURCE_DIR/tests/programs/WebShop.cs" -optimize+
    record_real "ASP.NET Core" "done" "$ASPNETCORE_DOTNET" WebShop.dll 6000
    agrees_with_walker 1
    between "a route's handler is on the stacks of what it calls" \
        "$(share cpu 'lambda_method[^;]*;WebShop[^;]*Main[^;]*;Service:Check ' 'Service:Check ')" 1 1
    DOTNET_RichDebugInfo=0 record_real "ASP.NET Core, without inlined frames" "done" "$ASPNETCORE_DOTNET" WebShop.dll 5000
    agrees_with_walker 0
else
    skip "an ASP.NET Core service" "ASPNETCORE_DOTNET does not name a dotnet that has it"
fi

for ((copy = 0; copy < 150; copy++)); do
    echo "namespace Copy$copy {"
    cat "$SOURCE_DIR/tests/programs/HardStacks.cs"
    echo "}"
done > copies.cs
references=("$(newest_in_dotnet packs/Microsoft.NETCore.App.Ref)"/ref/*/*.dll)
record_real "the C# compiler" "" dotnet "$(newest_in_dotnet sdk)/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib -optimize+ -unsafe -w:0 \
    -target:library "${references[@]/#/-r:}" -out:all.dll copies.cs

if [ -x "${POWERSHELL:-}" ]; then
    cat > work.ps1 << 'END'
$items = 1..90000 | ForEach-Object { [pscustomobject]@{ Id = $_; Name = "item $_" } }
1..2000 | ForEach-Object { try { throw "failure $_" } catch { $caught++ } }
($items | Sort-Object Name | Where-Object { $_.Id % 3 -eq 0 } | ConvertTo-Json | ConvertFrom-Json).Count + $caught
END
    HOME=$PWD POWERSHELL_TELEMETRY_OPTOUT=1 POWERSHELL_UPDATECHECK=Off record_real PowerShell 32000 "$POWERSHELL" -NoProfile work.ps1
else
    label='' skip PowerShell "POWERSHELL does not name it"
fi

done_testing
