#!/usr/bin/env bash
# Methods and classes that a runtime spells alike stay apart: overloads, and those of several versions of an assembly.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder

# compile SOURCE OUTPUT FLAG...: without optimisation, so that nothing is inlined. For a program, it sets $program.
compile() {
    local source=$SOURCE_DIR/tests/programs/$1.cs
    mkdir -p "$(dirname "$2")"
    if [ "$runtime" = mono ]; then
        checked "$MCS" -debug -unsafe -warn:0 -out:"$2" "${@:3}" "$source"
        program=(mono "$2")
    else
        checked compile_for_dotnet "$source" -debug:portable -unsafe -w:0 -define:NET -out:"$2" "${@:3}"
        program=("$dotnet_host" "$2")
    fi
}

# rows LIST NAME_REGEX KEYS: the name and those keys of each row that matches, in the order of the names.
rows() {
    query --arg pattern "$2" "[.$1[] | [.class // .method, $3] | select(.[0] | test(\$pattern)) | join(\" \")] | sort | join(\"; \")"
}

# stay_apart NAME COUNT: the overloads of that name have their own calls, under different names.
stay_apart() {
    is "the $2 overloads of $1 stay apart" \
        "$(query --arg pattern ":$1[ <]" '[.calls[] | select(.method | test($pattern))] | unique_by(.method) | map(.calls) | sort | join(" ")')" "$(seq -s ' ' "$2")"
}

check_overloads() {
    compile Overloads Left.dll -target:library -define:LIBRARY
    compile Overloads Right.dll -target:library -define:LIBRARY
    compile Overloads Overloads.exe -r:Left=Left.dll -r:Right=Right.dll
    run profiled 'output=overloads.logprof,callspec=program,callspec=T:Emitted' "${program[@]}"
    exits "the program" 0
    load overloads.logprof
    is "conversions are labelled with their results" "$(rows calls op_Explicit .calls)" \
        "Money:op_Explicit (Money) [returns int] 1; Money:op_Explicit (Money) [returns long] 2; Money:op_Explicit (Money) [returns string[]] 3"
    is "other overloads are numbered as they are declared" "$(rows calls :Assemblies .calls)" \
        "Overloads:Assemblies (Shared.Item) [overload 1] 1; Overloads:Assemblies (Shared.Item) [overload 2] 2"
    is "names that are unambiguous have no label" "$(rows calls 'op_Implicit|:Passing' .calls)" \
        "Lonely:op_Implicit (Lonely) 1; Overloads:Passing (int&) 2; Overloads:Passing (int) 1"
    stay_apart Arity 3
    stay_apart Rank 4
    stay_apart Namespaces 2
    stay_apart Nesting 2
    stay_apart Substituted 2
    stay_apart Result 2
    stay_apart Modifiers 3
    stay_apart Long 2
    if [ "$runtime" = mono ]; then stay_apart Varargs 2; else stay_apart Pointers 3; fi
    is "folded stacks keep overloads apart" "$(folded jit | grep -c '^Money:op_Explicit')" 3
    is "diff pairs each overload with itself" \
        "$(logprof diff --json --kind=jit "$log" "$log" | jq -c '[.kinds[].methods[] | select(.method | test(":Modifiers")) | .before == .after]')" "[true,true,true]"
}

# record_versions LOG BUILD...
record_versions() {
    local libraries=("${@:2}")
    run profiled "output=$1,alloc,heapshot-on-shutdown" "${program[@]}" "${libraries[@]/%//Plug.dll}"
    exits "loading ${*:2}" 0
    load "$1"
}

line_of() {
    grep -n "// $1\$" "$SOURCE_DIR/tests/programs/Versions.cs" | cut -d : -f 1
}

# items_compared BEFORE AFTER
items_compared() {
    logprof diff --json --kind=alloc-count "$1" "$2" |
        jq -r '[.kinds[].classes[] | select(.class | test("^Plug.Item( |$)")) | "\(.class) \(.before) \(.after)"] | sort | join("; ")'
}

check_versions() {
    local build old='[Plug 1.0.0.0]' new='[Plug 2.5.300.40000]' item='^Plug.Item( |$)'
    for build in OLD NEW PATCHED; do
        compile Versions $build/Plug.dll -target:library -define:$build
    done
    cp -r OLD COPY
    compile Versions Versions.exe

    record_versions both.logprof OLD NEW COPY
    is "each version has its own objects" "$(rows allocations "$item" '.count, .bytes')" "Plug.Item $old 200 4800; Plug.Item $new 300 14400"
    is "each version has its own lines" "$(rows jit 'Job:Run' .line)" "Plug.Job:Run () $old $(line_of OLD); Plug.Job:Run () $new $(line_of NEW)"
    is "what only one version has gets no label" "$(rows jit 'Job:Tidy' .assembly)" "Plug.Job:Tidy () Plug"
    is "a heap shot keeps the versions apart" "$(rows 'heapshots[-1].classes' "$item" .count)" "Plug.Item $old 200; Plug.Item $new 300"
    is "--why finds a class without its label" "$(heap --why=Item '[.paths[].count] | add')" 500
    is "--why finds one version by its label" "$(heap --why="Item $new" '[.paths[].count] | add')" 300
    like "the text report labels callers too" "$(logprof report --section=allocations --name=Plug.Item "$log")" '<- Plug.Job:Run \[Plug 1.0.0.0\]'

    record_versions builds.logprof NEW PATCHED
    is "two builds of one version stay apart" "$(rows allocations "$item" .count)" "Plug.Item ${new%]}, build 1] 300; Plug.Item ${new%]}, build 2] 500"
    record_versions old.logprof OLD COPY OLD
    is "one build that is loaded again merges" "$(rows allocations "$item" .count)" "Plug.Item 300"
    record_versions new.logprof PATCHED

    is "diff matches one version with the next" "$(items_compared old.logprof new.logprof)" "Plug.Item 300 500"
    is "diff matches a lone version with its labelled self" "$(items_compared new.logprof both.logprof)" "Plug.Item $old 0 200; Plug.Item $new 500 300"
    is "diff matches the other way too" "$(items_compared both.logprof old.logprof)" "Plug.Item 200 300; Plug.Item $new 300 0"
    load old.logprof new.logprof
    is "the versions of separate logs merge" "$(rows allocations "$item" .count); $(rows jit 'Job:Run' .assembly)" "Plug.Item 800; Plug.Job:Run () Plug"
}

# Large assemblies have wider columns before their versions. The framework lists its own versions.
check_framework_versions() {
    local folder
    folder=$(dotnet_framework)
    logprof symbols --json "$folder"/*.dll | jq -r '"\(.path | sub(".*/"; "")) \(.assembly_version)"' | sort > read.txt
    jq -r '.targets[][].runtime // {} | to_entries[] | "\(.key | sub(".*/"; "")) \(.value.assemblyVersion)"' "$folder"/*.deps.json | sort > listed.txt
    same_file "the version of each assembly of the framework is read" read.txt listed.txt
}

if has_dotnet; then check_framework_versions; else skip "the versions of the framework" "the .NET SDK is not installed"; fi
on_mono_and_newest_dotnet check_overloads
on_mono_and_newest_dotnet check_versions
done_testing
