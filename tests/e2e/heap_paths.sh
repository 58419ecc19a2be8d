#!/usr/bin/env bash
# On each runtime: heap paths that repeat, change or lead through a collectible assembly, and arrays of unusual kinds.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder

# profile_here PROGRAM OPTIONS EXPECTED_OUTPUT
profile_here() {
    choose "$1"
    run profiled "output=$1.log,$2" "${program[@]}"
    load "$1.log"
    ran_unharmed "$3"
}

paths_to() {
    heap "--why=$1" '.paths[] | "\(.count) \(.path)"'
}

growth_of() {
    heap --diff=1,2 ".paths[] | select(.steps[-1].class == \"$1\") | \"\(.count_change) \(.path)\""
}

check_retainers() {
    profile_here Retainers heapshot "done"
    local inbox="static Retainers.inbox -> Folder.mails -> Object[]"
    is "one nested object does not lengthen the path of the others" "$(paths_to Mail)" \
        "501 $inbox -> Mail"$'\n'"1 $inbox -> Mail.replies -> Folder.mails -> Object[] -> Mail"
    is "the growth is on the path that the new objects take" "$(growth_of Mail)" "500 $inbox -> Mail"
    is "one object that goes round twice is kept apart from those that go round once" \
        "$(heap --why='Object[]' '.paths[] | select(.root.name == "Retainers.inbox") | "\(.count) \([.steps[].length // 1] | max)"' | sort)" \
        $'1 1\n1 2\n501 1'
    is "what the first object of a list holds is not put behind the list" "$(paths_to Symbol)" \
        "300 static Retainers.scope -> Scope.symbols -> Symbol[] -> Symbol
1 static Retainers.scope -> Scope.parent -> Scope.symbols -> Symbol[] -> Symbol"
    is "a shorter path to old objects is no growth" "$(growth_of Record)" \
        "10 static Retainers.current -> Table.records -> Record[] -> Record"
    is "objects that moved are no growth" "$(growth_of Job)" "5 static Retainers.failed -> Job[] -> Job"
    like "steps that repeat irregularly are shown without an order" "$(paths_to Digit)" \
        '^1 static Retainers.formula -> .*\{Call.argument, Sum.left\} \(in any order, up to 3[0-9] steps\) -> .*Digit$'
    is "the JSON marks those steps" "$(heap --why=Digit '.paths[].steps[] | select(.any_order).span')" 2
}

check_stuck_plugin() {
    profile_here StuckPlugin heapshot-on-shutdown "stuck: True True"
    local loader="(loader of its class) -> LoaderAllocator"
    local busy="static Host.callbacks -> Object[] -> Callback.$loader" idle="static Host.empty -> Callback[].$loader"
    local statics=".m_slots -> Object[] -> Object[] as static Plugin"
    is "each loader is traced to the host's field" "$(paths_to LoaderAllocator | sort)" "1 $busy"$'\n'"1 $idle"
    is "a plug-in's own static field does not hide the host's" "$(paths_to Callback)" "1 static Host.callbacks -> Object[] -> Callback"
    is "a plug-in's static field is a step behind its loader" "$(paths_to Setting)" "1 $busy$statics.setting -> Setting"
    is "a static structure is a step behind the loader" "$(paths_to Colour)" "1 $busy$statics.style -> Style.colour -> Colour"
    is "an empty array keeps a plug-in's static fields alive" "$(paths_to Banner)" "1 $idle$statics.banner -> Banner"
    is "the JSON names the static field" "$(heap --why=Setting '.paths[].steps[].static_field // empty | .name')" Plugin.setting
    is "a plug-in's thread-static field is no root" "$(heap --why=Draft '.paths[].root.name')" Host.callbacks
    ((dotnet_major < 9)) ||
        like "a plug-in's thread-static field has its name" "$(paths_to Draft)" " as thread-static Plugin.draft of thread main -> Draft$"
    is "no step is a raw offset" "$(heap --why='*' '[.paths[].steps[].field | select(startswith("+"))]')" "[]"
}

check_array_kinds() {
    profile_here ArrayKinds alloc,heapshot-on-shutdown ""
    local convention='' expected odd='select(.class | test("[*?]|^Cell\\[")) | "\(.count) \(.class)"'
    ((dotnet_major >= 8)) || convention='[Cdecl]'
    expected=$(printf '1 %s\n' 'System.Int32*[]' 'System.Int32**[]' 'System.Void*[]' 'System.Guid*[,]' 'System.Int32*[][]' \
        'delegate*<System.Void>[]' 'delegate*<System.Int32*,Cell&,System.String>[]' "delegate* unmanaged$convention<System.Void>[]" \
        'Cell[]' 'Cell[*]' 'Cell[,]' | sort)
    is "each kind of array is a class of its own among allocations" "$(query ".allocations[] | $odd" | sort)" "$expected"
    is "each kind of array is a class of its own in a heap shot" "$(heap ".classes[] | $odd" | sort)" "$expected"
    is "an array of pointers belongs to the assembly of their target" \
        "$(heap '.classes[] | select(.class == "System.Guid*[,]").assembly')" "$(heap '.classes[] | select(.class == "System.String").assembly')"
    is "the field of an element is right whatever the array's bounds" "$(paths_to Content | sort)" \
        "$(printf '1 static ArrayKinds.kept -> Object[] -> %s.second -> Content\n' 'Cell[]' 'Cell[*]' 'Cell[,]' | sort)"
}

check_paths() {
    check_retainers
    [ "$runtime" = dotnet ] || return 0
    check_stuck_plugin
    check_array_kinds
}
on_each_runtime check_paths

done_testing
