# shellcheck shell=bash
# Sourced after tap.sh, or by the benchmark: the .NET SDK that $DOTNET belongs to, with `dotnet` on the PATH. It is the build
# machine's, even where the tests run behind an emulator.

if [ -x "${DOTNET:-}" ]; then
    DOTNET_ROOT=$(dirname "$(realpath "$DOTNET")")
    export DOTNET_ROOT DOTNET_CLI_TELEMETRY_OPTOUT=1 DOTNET_NOLOGO=1 DOTNET_LTTNG=0 DOTNET_SYSTEM_GLOBALIZATION_INVARIANT=1
    PATH=$DOTNET_ROOT:$PATH
fi

# newest_in_dotnet FOLDER: the path of the highest version there.
newest_in_dotnet() {
    printf '%s\n' "$DOTNET_ROOT/$1"/[0-9]* | sort -V | tail -n 1
}

has_dotnet() {
    [ -x "${DOTNET:-}" ] && [ -d "$(newest_in_dotnet sdk)" ]
}

need_dotnet() {
    has_dotnet || skip_all "the .NET SDK is not installed; name its dotnet with DOTNET="
}

# The folder of the shared framework's assemblies.
dotnet_framework() {
    newest_in_dotnet shared/Microsoft.NETCore.App
}

# roslyn CSC_ARGUMENT...: the SDK's compiler, with no references of its own. Its messages go to standard error.
roslyn() {
    "$DOTNET_ROOT/dotnet" "$(newest_in_dotnet sdk)/Roslyn/bincore/csc.dll" -nologo -noconfig -nostdlib "$@" >&2
}

# compile_for_dotnet SOURCE.cs [CSC_FLAG...]: makes NAME.dll and NAME.runtimeconfig.json in the current folder.
compile_for_dotnet() {
    local name pack references
    name=$(basename "$1" .cs)
    pack=$(newest_in_dotnet packs/Microsoft.NETCore.App.Ref)
    references=("$pack"/ref/*/*.dll)
    roslyn "${references[@]/#/-r:}" -out:"$name.dll" "${@:2}" "$1" &&
        jq -n --arg version "${pack##*/}" '{runtimeOptions: {framework:
            {name: "Microsoft.NETCore.App", version: ($version | sub("[0-9]+$"; "0"))}}}' > "$name.runtimeconfig.json"
}

# compile_for_aspnetcore SOURCE.cs [CSC_FLAG...]: the same, for $ASPNETCORE_DOTNET.
compile_for_aspnetcore() {
    local references=("$(newest_in_dotnet packs/Microsoft.AspNetCore.App.Ref)"/ref/*/*.dll)
    compile_for_dotnet "$@" "${references[@]/#/-r:}" &&
        sed -i 's/Microsoft.NETCore.App/Microsoft.AspNetCore.App/' "$(basename "$1" .cs).runtimeconfig.json"
}

# For tests in which .NET loads the module.
need_dotnet_profiling() {
    need_dotnet
    need_part recorder
    [ -z "$EMULATOR" ] || skip_all ".NET cannot load a module for an emulated CPU"
}

# For those that also run behind an emulator. There `dotnet` becomes $EMULATED_DOTNET, which has a runtime but no SDK.
# shellcheck disable=SC2154 # tap.sh sets $scratch
need_dotnet_profiling_on_any_cpu() {
    need_dotnet
    need_part recorder
    [ -n "$EMULATOR" ] || return 0
    [ -x "${EMULATED_DOTNET:-}" ] || skip_all ".NET is not installed for the emulated CPU"
    provide dotnet "$EMULATED_DOTNET"
    PATH=$scratch/bin:$PATH
    export DOTNET_EnableWriteXorExecute=0 # QEMU does not notice that code was rewritten through a second mapping
}

# build_on_dotnet PROGRAM: compiles one of the test programs, unless that is done already.
build_on_dotnet() {
    [ -f "$1.dll" ] || compile_for_dotnet "$SOURCE_DIR/tests/programs/$1.cs" -optimize+ -unsafe -w:0 -debug:portable
}

# profile_dotnet PROGRAM OPTIONS [ARGUMENT...]: like profile, but through `logprof record`, whose own lines it drops.
# shellcheck disable=SC2034 # the assertions read the label
profile_dotnet() {
    label=$1${variant:+ ($variant)}
    build_on_dotnet "$1"
    rm -f "$1.logprof"
    run logprof record -o "$1.logprof" -e "$2" -- dotnet "$1.dll" "${@:3}"
    err=$(grep -vE '^logprof: (wrote|next)' <<< "$err")
    load "$1.logprof"
}
