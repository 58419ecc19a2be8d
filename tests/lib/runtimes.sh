# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $scratch and $programs, and on_each_runtime sets $runtime
# Sourced after tap.sh by tests that run the same programs on every runtime: Mono, the .NET of $DOTNET, and each `dotnet` in
# $OLDER_DOTNETS. The module is loaded as in a deployment, by the environment and without `logprof record`.
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"

# on_each_runtime FUNCTION: calls it with $runtime (mono or dotnet) and $label set, in an empty folder.
on_each_runtime() {
    local host
    if has_part mono && [ "$MONO" ] && [ "$MCS" ]; then
        runtime=mono label=Mono in_new_folder "$1"
    else
        skip "$1 on Mono" "mono and mcs are not both installed"
    fi
    if [ "$EMULATOR" ] || ! has_dotnet; then
        skip "$1 on .NET" "there is no .NET SDK for this CPU"
        return
    fi
    [ "${OLDER_DOTNETS:-}" ] || skip "$1 on older versions of .NET" "OLDER_DOTNETS names none"
    for host in "$DOTNET" ${OLDER_DOTNETS:-}; do
        dotnet_host=$(realpath "$host")
        framework=$(DOTNET_ROOT=${dotnet_host%/*} dotnet_framework)
        dotnet_major=$(basename "$framework" | cut -d . -f 1)
        runtime=dotnet label=".NET $dotnet_major" in_new_folder "$1"
    done
}

# on_mono_and_newest_dotnet FUNCTION: like on_each_runtime, without the older versions of .NET.
on_mono_and_newest_dotnet() {
    OLDER_DOTNETS=' ' on_each_runtime "$1"
}

in_new_folder() {
    cd "$(mktemp -d "$scratch/work/XXXXXX")" || exit 99
    "$1"
    cd "$scratch/work" || exit 99
}

# choose PROGRAM: sets the array $program to the command that runs that test program on $runtime.
# shellcheck disable=SC2034 # the tests read it
choose() {
    if [ "$runtime" = mono ]; then
        program=(mono "$programs/$1.exe")
        return
    fi
    local built=$scratch/dotnet-$dotnet_major/$1 references=("$framework"/{System,Microsoft.Win32}*.dll) symbols=NET
    program=("$dotnet_host" "$built.dll")
    [ ! -e "$built.dll" ] || return 0
    ((dotnet_major < 6)) || symbols+=,NET6_0_OR_GREATER
    mkdir -p "${built%/*}"
    roslyn "${references[@]/#/-r:}" -optimize+ -unsafe -w:0 -debug:portable -define:$symbols -out:"$built.dll" "$SOURCE_DIR/tests/programs/$1.cs"
    jq -n --arg version "${framework##*/}" '{runtimeOptions: {framework: {name: "Microsoft.NETCore.App", version: $version}}}' \
        > "$built.runtimeconfig.json"
}

# `profiled OPTIONS COMMAND...` becomes COMMAND, with every runtime in it set to load the module.
cat > "$scratch/bin/profiled" << END
#!/bin/sh
export LOGPROF_OPTIONS="\$1" MONO_ENV_OPTIONS="'--profile=logprof:\$1'" CORECLR_ENABLE_PROFILING=1 DOTNET_RichDebugInfo=1
export CORECLR_PROFILER='{6C6F6770-726F-4F66-8E4E-45544C4F4750}' CORECLR_PROFILER_PATH='$BUILD_DIR/module/libmono-profiler-logprof.so'
shift
exec "\$@"
END
chmod +x "$scratch/bin/profiled"
