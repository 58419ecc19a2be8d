#!/usr/bin/env bash
# --group sums methods and classes by assembly or namespace, in every output. tests/programs/Layers.cs has the truth.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
decode_quickly
stub=$SOURCE_DIR/tests/golden/v1-stub-x86_64.logprof

label="the stub"
log=$stub
for kind in cpu alloc-bytes calls lock exception jit spans; do
    whole=$(weight $kind .)
    at_least "has the kind $kind" "$whole" 1
    is "$kind keeps its total under both groupings" \
        "$(for key in assembly namespace; do folded $kind --group=$key | awk '{ sum += $NF } END { printf "%.0f ", sum }'; done)" "$whole $whole "
done
is "spans keep their names" "$(folded spans --group=assembly)" "$(folded spans)"

# Some samples of this log have only unnamed frames, and others have named ones below those.
log=$SOURCE_DIR/tests/golden/v1-stub-s390x.logprof
for flag in --kind=cpu --managed; do
    is "with $flag, a trace keeps the time that has no frame left" \
        "$(logprof export --format=chrome --kind=cpu $flag "$log" 2> /dev/null |
            jq '[.traceEvents[] | select(.cat == "cpu" and .name == "[native code]") | if .ph == "B" then -.ts else .ts end] | add * 1000 | round')" \
        "$(folded cpu | awk '!/App:|stack cut/ { sum += $NF } END { print sum }')"
done

label=
is "the value may have capitals and spaces" "$(logprof report --json --group=' Namespace ' "$stub" | jq -r .groups.by)" namespace
for value in class ""; do
    run logprof report --group="$value" "$stub"
    refused "--group=$value" 2 "bad value '$value' for --group; choose from assembly, namespace"
done
for flag in --group=assembly --native --program=App; do
    run logprof export -o out.mlpd $flag "$stub"
    refused "mlpd with $flag" 2 "^logprof: mlpd .*leave ${flag%=*} out"
done
run logprof export --format=folded --program=App "$stub"
refused "folded with --program" 2 "leave --program out, or choose html"
run logprof export --format=folded --lines --group=assembly "$stub"
refused "--lines with --group" 2 "no lines"

if is_quick_emulation || [ -z "$MCS" ]; then
    skip "a program of two assemblies" "it needs mcs, and shows nothing new under emulation"
    done_testing
    exit
fi
built=$PWD
checked "$MCS" -optimize+ -define:STORE -target:library -out:Store.dll "$SOURCE_DIR/tests/programs/Layers.cs"
checked "$MCS" -optimize+ -r:Store.dll -out:Shop.exe "$SOURCE_DIR/tests/programs/Layers.cs"
tracked=(--thread=work --name=Tracked)

# rows LIST KEYS: those keys of each row, by the row's name, without the rows of the framework and of marks.
rows() {
    query "[$1[] | (.name // .class // .method) as \$name | select(\$name | test(\"^(Shop|Store|.global)\")) | [\$name, $2]] | sort"
}

# slices CATEGORY EXPORT_OPTION...: the paths of the slices in the trace, each with its length in microseconds.
slices() {
    logprof export --format=chrome --thread=work "${@:2}" "$log" 2> /dev/null | jq -c --arg category "$1" '
        reduce (.traceEvents[] | select(.cat == $category)) as $edge ({open: [], ended: []};
            if $edge.ph == "B" then .open += [$edge]
            else .ended += [{path: (.open | map(.name)), from: .open[-1].ts, to: $edge.ts}] | .open |= .[:-1] end) | .ended'
}

# as_shown EXPORT_OPTION...: the stacks of the CPU samples, without --native.
as_shown() {
    logprof export --format=folded --kind=cpu "$@" "$log" 2> /dev/null
}

layers() {
    program=(mono "$built/Shop.exe")
    if [ "$runtime" = dotnet ]; then
        program=("$dotnet_host" "$built/Shop.exe")
        jq -n --arg version "${framework##*/}" '{runtimeOptions: {framework: {name: "Microsoft.NETCore.App", version: $version}}}' \
            > "$built/Shop.runtimeconfig.json"
    fi
    checked profiled 'nodefaults,sample=1000,alloc,exception,monitor,jit,callspec=M:Page:Render,callspec=M:Page:Visit,callspec=M:Program:Work,output=before.log' "${program[@]}"
    checked profiled nodefaults,alloc,output=after.log "${program[@]}" 150

    load before.log --group=namespace "${tracked[@]}"
    is "nested, generic and array classes count for their outermost class's namespace" "$(rows .allocations .count)" \
        '[["Shop.Model",301],["Store.Data",29]]'
    is "a namespace has its own objects, and those of its callees once" "$(rows .groups.allocations '.count')" \
        '[["Shop.Web",300],["Store.Data",22],["[global namespace]",8]]'
    is "exceptions have the namespace that threw" "$(rows .groups.exceptions '.count, .total')" \
        '[["Shop.Web",0,2],["Store.Data",2,2],["[global namespace]",0,2]]'
    is "a wait has its lock's namespace" "$(rows .locks .contentions)" '[["Store.Data",1]]'
    is "a wait goes to the code that asked for the lock" "$(query '[.groups.locks[] | select(.contentions > 0 and (.name | startswith("System") | not))] | length')" 1
    is "neighbouring frames of a namespace are one" \
        "$(folded alloc-count --group=namespace "${tracked[@]}" | sed -n 's/^\(System[.A-Za-z]*;\)*//; /Web;Shop.Model/p' | sort)" \
        "$(for stack in '' ';Store.Data;Shop.Web' ';Store.Data;Shop.Web;Store.Data;Shop.Web'; do
            echo "[global namespace];Shop.Web$stack;Shop.Model [classes] 100"
        done | sort)"

    load before.log --group=assembly "${tracked[@]}"
    is "classes count for their assembly" "$(rows .allocations .count)" '[["Shop",301],["Store",29]]'
    is "so does the code that made them" "$(rows .groups.allocations .count)" '[["Shop",308],["Store",22]]'
    is "a total counts recursion once" "$(query '(.groups.allocations[] | select(.name == "Shop").total) == ([.allocations[].bytes] | add)')" true

    load before.log --thread=work
    by_assembly=$(query '[.samples[] | select(.assembly != "" and (.method | startswith("[") | not))] | group_by(.assembly)
        | map([.[0].assembly, (map(.self_ns) | add)])')
    work_ns=$(query "$(of_method calls 'Program:Work ()' total_ns)")
    load before.log --group=assembly --thread=work
    is "an assembly or a native library has the samples of its methods" \
        "$(query '[.samples[] | select(.method | startswith("[") | not) | [.method, .self_ns]] | sort')" "$by_assembly"
    is "no time is charged to the C library for starting a thread" "$(as_shown --group=assembly | grep -c '^libc\.so[^;]*;')" 0
    is "a library is marked as native" "$(query '[.samples[] | select(.method | startswith("libc.so")).native]')" "[true]"
    between "the library that burns 240 ms has them" "$(row samples Store .self_ns)" 180e6 300e6
    between "its total has the 80 ms of its callers' callbacks too, and no more" "$(row samples Store '.total_ns - .self_ns')" 55e6 200e6
    is "calls add up" "$(row calls Shop '.calls, .total_ns')" "6 $work_ns"
    is "so do compilations" "$(query '.jit[] | select(.method == "Shop").compilations >= 3')" true

    run logprof report --group=namespace --section=allocations "${tracked[@]}" before.log
    like "the text ranks the namespaces that allocate" "$out" "total +objects  namespace"$'\n'"[^"$'\n'"]* 300  Shop.Web"$'\n'
    like "and those of the classes" "$out" " 301  Shop.Model \[classes\]"$'\n'
    like "the first look ranks assemblies" "$(logprof report --group=assembly --thread=work before.log)" "total  assembly"$'\n'"[^"$'\n'"]*  Store"$'\n'

    is "diff has the growth of each namespace" "$(logprof diff --json --kind=alloc-count --group=namespace "${tracked[@]}" before.log after.log 2> /dev/null |
        jq -c '.kinds[0] | [.classes[0].class, .classes[0].change] + [.methods[] | select(.method | test("^S(hop|tore)")) | [.method, .change, .total.change]]')" \
        '["Shop.Model",150,["Shop.Web",150,150],["Store.Data",0,100]]'
    is "the page leaves out what the filter did, even from the same group" \
        "$(logprof export --format=html --group=namespace --thread=work --name=TrackedRow before.log 2> /dev/null | page_json |
            jq '.run | .tables[.recorded[] | select(.name == "alloc-count").table].count | add')" 20
    is "speedscope has only groups" "$(logprof export --format=speedscope --kind=alloc-count --group=assembly "${tracked[@]}" before.log 2> /dev/null |
        jq -c '[.shared.frames[].name | select(test("^(mscorlib|System)") | not)] | sort')" '["Shop","Shop [classes]","Store","Store [classes]"]'

    is "in a trace, calls within an assembly are one slice" "$(slices call --group=assembly | jq -c 'map(.path)')" '[["Shop"]]'
    slices cpu --kind=cpu --group=assembly > grouped.json
    is "no slice of samples lies directly in its own group" "$(jq 'map(select(.path[-1] == .path[-2])) | length' grouped.json)" 0
    is "none touches another of its group" "$(jq 'group_by(.path) | map(length - ((map(.to) - map(.from)) | length)) | add' grouped.json)" 0
    between "the library's slices last as long as its total" \
        "$(jq "map(select(.path[-1] == \"Store\" and (.path[:-1] | index(\"Store\") | not)) | .to - .from) | add * 1000 / $(row samples Store .total_ns)" grouped.json)" 0.99 1.01

    glue='map(.path[-1] | select(test("\\+0x|^\\(wrapper [^d]"))) | length'
    at_least "with --native, the trace has stubs or unnamed frames" "$(slices cpu --kind=cpu --native | jq "$glue")" 1
    is "without it, they are folded" "$(slices cpu --kind=cpu | jq "$glue")" 0
    is "its stacks are then those of the folded export" "$(slices cpu --kind=cpu | jq -r 'map(.path | join(";")) | unique | length')" \
        "$(as_shown --thread=work | sed 's/ [0-9]*$//' | jq -Rn '[inputs / ";" | .[:range(length) + 1]] | unique | length')"

    if [ "$runtime" = dotnet ]; then
        choose PinnedHeap
        checked profiled nodefaults,gc,output=pinned.log "${program[@]}" > /dev/null
        load pinned.log
        whole=$(query '[.pinned_allocations[].bytes] | add')
        load pinned.log --group=assembly
        is "collections keep their reasons" "$(query '[.gc_triggers[].reason] | index("induced") != null')" true
        is "pinned objects are under the assembly that made them" "$(query '[.groups.pinned_allocations[] | select(.name == "PinnedHeap").total > 0]')" "[true]"
        is "they keep their total" "$(query '[.groups.pinned_allocations[].bytes] | add')" "$whole"
        return
    fi
    if ! has_browser; then
        skip "the page" "that needs Node.js, Chromium and npm ci"
        return
    fi
    logprof export --kind=alloc-count --group=namespace "${tracked[@]}" -o page.html before.log 2> /dev/null
    HOME=$scratch checked node "$SOURCE_DIR/tests/consumers/kinds.mjs" page.html > seen.json
    is "the page has no error" "$(jq -c .faults seen.json)" "[]"
    is "its flame graph has whole namespaces" "$(jq -c '.kinds["Allocated objects"].frames | unique - ["All", "System", "System.Threading"]' seen.json)" \
        '["Shop.Model [classes]","Shop.Web","Store.Data","Store.Data [classes]","[global namespace]"]'
    like "its table is headed so" "$(jq -r '.kinds["Allocated objects"].heading' seen.json)" "^[Nn]amespace"
}
on_mono_and_newest_dotnet layers

done_testing
