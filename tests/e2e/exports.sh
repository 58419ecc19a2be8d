#!/usr/bin/env bash
# The exports, as the viewers' own code reads them. Their totals must equal those of `report --json`.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono
need_tool go
need_tool node
[ -d "$SOURCE_DIR/node_modules/speedscope" ] || skip_all "npm install has not been run"

# view CONSUMER FILE [EXPORT_OPTION...]: exports the log, and leaves what the consumer made of it in seen.json.
view() {
    logprof export -o "$2" "${@:3}" "$log" 2> messages
    node "$SOURCE_DIR/tests/consumers/$1.mjs" "$2" > seen.json 2> warnings
}

seen() {
    jq -rc "$@" seen.json
}

# pprof [OPTION...]: "NAME FLAT CUMULATIVE" for each function, in the sample type's own unit.
pprof() {
    HOME=$scratch go tool pprof -top -nodefraction=0 -edgefraction=0 -unit=minimum "$@" out.pb.gz 2>&1 |
        sed -nE 's/^ *([0-9]+)(ns|B)? +[^ ]+% +[^ ]+% +([0-9]+)(ns|B)? +[^ ]+% +(.*)/\5 \1 \3/p'
}

profile Phases alloc,calls,callspec=program,lines,counter,heapshot
awkward=$'a;b\nc\e[31m"</script>\x1f\u009b'

view devtools out.json
is "DevTools: calls have their counts and times" \
    "$(seen '[.[] | select(.cat == "call")] | group_by(.name) | map([.[0].name, (map(.count) | add), (map(.ns) | add)])')" \
    "$(query '.calls | sort_by(.method) | map([.method, .calls, .total_ns])')"
is "and nest" "$(seen '.[] | select(.name == "Slow:Pause ()") | .parents')" '["Slow:.cctor ()"]'
is "on their named threads" "$(seen '.[] | select(.name == "Phases:MakeLate ()") | .thread')" second
is "compilations" "$(seen '[.[] | select(.cat == "jit")] | [(map(.count) | add), (map(.ns) | add)]')" \
    "$(query '.jit | [(map(.compilations) | add), (map(.compile_ns) | add)]')"
is "pauses" "$(seen '[.[] | select(.cat == "gc") | .ns] | add')" "$(query .gc_summary.paused_ns)"
is "a start plus a duration gives the end again, in floating point" \
    "$(jq -c '[.traceEvents[] | select(.ph == "B" or .ph == "E").ts] | sort | [.[:50][] as $start | .[50:][] | $start + (. - $start) == .] | unique' out.json)" "[true]"
is "an awkward thread name" "$(seen --arg name "$awkward" 'any(.thread == $name)')" true
is "heap sizes and counters are counter tracks" \
    "$(jq -c '[.traceEvents[] | select(.ph == "C")] | [map(select(.name == "Heap bytes").args.value), any(.name == "Heap bytes, loh"), any(.name == "System: User Time")]' out.json)" \
    "$(query '[(.gc | map(.heap_bytes)), true, true]')"
# The sleep makes these three long. A slow machine may add others.
long_slices=$(seen '[.[] | select(.cat == "call" and .longestNs >= 5e8).name] + ["Phases:Main ()", "Slow:.cctor ()", "Slow:Pause ()"] | unique')
pause_starts=$(seen '.[] | select(.name == "Slow:Pause ()").startNs')
view speedscope out.json
is "speedscope takes the nesting too" "$(seen '[.[].frames["Phases:Main ()"].total // empty | . * 1000 | round]') [$(cat warnings)]" "[$(row calls 'Phases:Main ()' .total_ns)] []"

view devtools out.json --granularity=500ms
is "--granularity keeps the long slices" "$(seen '[.[] | select(.cat == "call").name] | unique')" "$long_slices"
is "and the totals of all" "$(seen '.[] | select(.name == "Total Phases:MakeLate ()") | .ns')" "$(row calls 'Phases:MakeLate ()' .total_ns)"
like "and says what it dropped" "$(cat messages)" "dropped [0-9]+ slices of the category call, shorter than 500 ms"

filters=("--time=$((pause_starts + 250000000))ns-$((pause_starts + 750000000))ns" --thread=main --name=Pause)
view devtools out.json --kind=calls "${filters[@]}"
is "filters and a kind" "$(seen 'map(select(.cat != "gc") | [.name, .ns])')" '[["Slow:Pause ()",500000000]]'
run mono --profile=logprof:output=again.log,calls,callspec=program "$programs/Phases.exe"
view devtools out.json again.log
is "each process is apart" "$(seen '[.[] | select(.name == "Phases:Main ()") | .pid] | unique | length')" 2

view speedscope out.speedscope.json
is "speedscope: the main kind, by thread" "$(seen '[(map(.total) | add), (.[] | select(.name == "second") | .frames.Late.self)]')" \
    "$(query '[(.allocations | map(.bytes) | add), 200 * 16]')"
is "an awkward method name" "$(seen --arg name "$awkward" '[.[].frames | keys[] | select(contains($name))] | length')" 1
view speedscope out.speedscope.json --kind=calls
is "calls" "$(seen '[.[].frames | to_entries[]] | group_by(.key) | map([.[0].key, (map(.value.self) | add), (map(.value.total) | add)])')" \
    "$(query '.calls | map(select(.total_ns > 0)) | sort_by(.method) | map([.method, .self_ns, .total_ns])')"

logprof export --kind=alloc-count -o out.pb.gz "$log" 2> /dev/null
is "pprof: --kind sets the default sample type" "$(pprof | grep -E '^(Early|Late) ')" $'Late 201 201\nEarly 100 100'
is "bytes" "$(pprof -sample_index=alloc_space -unit=bytes | awk '{ sum += $(NF - 1) } END { print sum }')" "$(query '.allocations | map(.bytes) | add')"
is "thread labels" "$(pprof -tagfocus=thread=second | grep -E '^(Early|Late) ')" "Late 200 200"
is "call times" "$(pprof -sample_index=call_time -unit=ns | grep -F 'Phases:Main ()')" "Phases:Main () $(row calls 'Phases:Main ()' .self_ns,.total_ns)"
like "files and lines" "$(pprof -lines | grep -F MakeLate)" "Phases.cs:$(grep -n 'void MakeLate' "$SOURCE_DIR/tests/programs/Phases.cs" | cut -d : -f 1) "
is "an awkward name stays on its line" "$(pprof | grep -cF 'a;b\x0ac\x1b[31m"</script>')" 1

profile LockConvoy sample=1000,sample-real
logprof export -o out.pb.gz "$log" 2> /dev/null
for type in cpu:samples:self_ns wall:wall_samples:self_ns delay:locks:wait_ns; do
    IFS=: read -r index list key <<< "$type"
    is "pprof: $index" "$(pprof "-sample_index=$index" -unit=ns | awk '{ sum += $(NF - 1) } END { printf "%.0f", sum }')" "$(query "[.${list}[].$key] | add")"
done
view devtools out.json
is "DevTools: lock waits" "$(seen '[.[] | select(.cat == "lock")] | [(map(.count) | add), (map(.ns) | add)]')" "$(query '.locks | [(map(.contentions) | add), (map(.wait_ns) | add)]')"
is "samples, as the main kind" "$(seen '[.[] | select(.cat == "wall") | .selfNs] | add')" "$(query '[.wall_samples[].self_ns] | add')"

label=stub
provide logprof-stub "$BUILD_DIR/logprof-stub"
run logprof-stub --profile=logprof:calls,output=stub.log demo
load stub.log
view devtools out.json
is "spans and exceptions" "$(seen '[([.[] | select(.cat == "span") | .ns] | sort), ([.[] | select(.cat == "exception") | .count] | add)]')" \
    "$(query '[(.spans | map(.total_ns) | sort), (.exceptions | map(.count) | add)]')"

label=names
name=$'</script><!--\'"a;b\nc\e[31m é世 \xff\xc3!'
valid=$'</script><!--\'"a;b\nc\e[31m é世 \ufffd\ufffd!'
escaped=${valid//$'\n'/\\x0a}
escaped=${escaped//$'\e'/\\x1b}
provide namer "$BUILD_DIR/tests/helpers/namer"
run namer nodefaults,alloc,calls,output=fewer.log "$name" 2
run namer nodefaults,alloc,calls,output=names.log "$name" 3
load names.log
is "report --json" "$(query '.threads[-1].name, .calls[].method, .allocations[].class')" "thread $valid"$'\n'"method $valid"$'\n'"class $valid"
view devtools out.json
is "chrome" "$(seen '.[] | select(.cat == "call") | .thread, .name')" "thread $valid"$'\n'"method $valid"
view speedscope out.speedscope.json
is "speedscope" "$(seen '.[] | .name, (.frames | keys[])')" "thread $valid"$'\n'"class $valid"$'\n'"method $valid"
logprof export --kind=alloc-count -o out.pb.gz names.log
is "pprof" "$(pprof -tagfocus='thread=^thread </script>.*!$')" "class $escaped 3 3"$'\n'"method $escaped 0 3"
is "folded" "$(folded alloc-count)" "method ${escaped//;/\\x3b};class ${escaped//;/\\x3b} 3"
logprof diff --kind=alloc-count -o diff.json fewer.log names.log
is "diff --json" "$(jq -r '.kinds[] | .methods[].method, .classes[].class' diff.json)" "method $valid"$'\n'"class $valid"
logprof diff --kind=alloc-count -o diff.txt fewer.log names.log
is "diff" "$(grep -cF -e "method $escaped" -e "class $escaped" diff.txt)" 2
logprof report names.log > report.txt
is "no file has a control character or invalid UTF-8" \
    "$(grep -laxv '[^[:cntrl:]]*' out.json out.speedscope.json diff.json diff.txt report.txt "$scratch/report.json")" ""

label=huge
run mono --profile=logprof:calls,output=huge.log "$BUILD_DIR/tests/workloads/calls.exe" 29
load huge.log
run logprof export -o out.json huge.log
kept=$(grep '"cat":"call"' out.json | grep -c '"ph":"B"')
is "says how many slices it dropped" \
    "$status $(($(sed -nE 's/.*dropped ([0-9,]+) slices of the category call.*/\1/p' <<< "$err" | tr -d ,) + kept))" \
    "0 $(query '.calls | map(.calls) | add')"
between "keeps the longest" "$kept" 10 150000
between "and is a size that viewers open" "$(stat -c %s out.json)" 1 5e7
is "with every call in its totals" "$(grep '"cat":"total"' out.json | grep -v -e '"Total Compile' -e '"Total GC' -e 'Exception"' | sed 's/,$//' | jq -s 'map(.args.count) | add')" \
    "$(query '.calls | map(.calls) | add')"

label=
run script -qec "logprof export --format=pprof huge.log" /dev/null < /dev/null
like "binary output is not written to a terminal" "$status $out" "^2 logprof: pprof is binary"
run logprof export --format=pprof --granularity=1ms -o x huge.log
like "--granularity is for traces" "$status $err" "^2 .*only --format=chrome"

done_testing
