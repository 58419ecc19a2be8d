#!/usr/bin/env bash
# On each version of .NET: heap shots while collectible assemblies are dead, but not yet unloaded.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_dotnet_profiling

# profile_plugins OPTIONS SERVER_GC
profile_plugins() {
    label=".NET $dotnet_major, $1, server GC $2"
    rm -f run.log*
    COMPlus_gcServer=$2 run profiled "output=run.log,$1" "${program[@]}"
    load run.log
    ran_unharmed $'still loaded: 4\nunloaded: 4\nthe survivor has its statics: True'
}

shoot_dead_plugins() {
    [ "$runtime" = dotnet ] || return 0
    local server options
    choose DeadPlugins
    for server in 0 1; do
        for options in heapshot heapshot,alloc; do
            profile_plugins $options $server
            is "only the live assembly's field holds anything after the last round" "$(heap --shot=8 --why=Souvenir '.paths[].path')" \
                "normal GC handle -> LoaderAllocator.m_slots -> Object[] -> Object[] as static Guest.shared -> Souvenir"
            is "that field holds one object" "$(heap --shot=8 --why=Souvenir '.paths[].count')" 1
        done
    done

    # These fall due while the runtime starts, too, and while the program's own collections are under way.
    profile_plugins heapshot=1ms 0
    is "no shot is empty" "$(query '[.heapshots[].count] | min > 0')" true
}
on_each_runtime shoot_dead_plugins

done_testing
