#!/usr/bin/env bash
# Work goes to the name that its thread had at the time.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder

# made_by THREAD: the program's own objects.
made_by() {
    logprof report --json --thread="$1" "$log" |
        jq -r '[.allocations[] | select(.assembly == "Renames" and (.class | test("^\\w+$"))) | "\(.count) \(.class)"] | sort | join(", ")'
}

# names_beside NAME: all names of the thread that had that one.
names_beside() {
    query --arg name "$1" '(.threads[] | select(.name == $name) | .id) as $id | [.threads[] | select(.id == $id) | .name] | join(" ")'
}

printed() {
    awk -v key="$1" '$1 == key { print $2 }' <<< "$out"
}

check_replaced_names() {
    is "names that alternate quickly keep their own objects" "$(made_by odd), $(made_by even)" "400 Odd, 400 Even"
    is "a name that comes back has one row" "$(names_beside odd)" "odd even"
    is "a rename by another thread divides the work too" "$(made_by before), $(made_by after)" "10 Before, 20 After"
    is "a thread that is named before it starts has no nameless row" "$(names_beside before)" "before after"
    is "one name ends where the next starts" "$(query '[.threads[] | select(.name == "before") | .end_ns] == [.threads[] | select(.name == "after") | .start_ns]')" true
    is "a thread's id selects all its names" "$(made_by "$(query '.threads[] | select(.name == "odd") | .id')")" "400 Even, 400 Odd"
    is "a call that lasts through renames is counted once" "$(row calls 'Renames:Rest ()' .calls)" 1
    at_least "a name gets its part of an open call" \
        "$(logprof report --json --thread=resting "$log" | jq "$(of_method calls 'Renames:Rest ()' self_ns) / $(printed resting)")" 0.98
}

check_thread_names() {
    choose Renames
    run profiled 'output=names.logprof,alloc,sample=500,callspec=M:Renames:Rest' "${program[@]}"
    exits "the program" 0
    load names.logprof
    log_is_whole "the recording"
    is "each job of the pool has its own objects" "$(made_by packing), $(made_by stamping)" "300 Parcel, 200 Stamp"
    between "a name has the CPU time that was used under it" \
        "$(logprof report --json --thread=packing "$log" | jq "$(of_method samples 'Renames:Burn (int)' total_ns) / $(printed packing)")" 0.75 1.25
    if [ "$EMULATOR" ]; then
        skip "threads that name themselves at once" "behind an emulator, compiling their first method takes too long"
    else
        is "a thread that names itself at once has one row" "$(names_beside prompt)" prompt
        is "a main thread that names itself at once has one row" "$(names_beside director)" director
    fi
    like "a thread that is named late has two rows" "$(names_beside late)" '^thread-[0-9]+ late$'
    is "its name has only the later objects" "$(made_by late)" "70 Farewell"
    is "exports follow the names" "$(logprof export --format=speedscope --kind=alloc-count "$log" | jq '[.profiles[].name | select(test("packing|stamping"))] | length >= 2')" true
    like "a renamed thread counts as one" "$(logprof check "$log")" " of $(query '[.threads[].id] | unique | length') threads "
    if [ "$runtime" = dotnet ] && ((dotnet_major >= 6)); then
        check_replaced_names
    fi
}

on_mono_and_newest_dotnet check_thread_names
done_testing
