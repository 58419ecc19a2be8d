#!/usr/bin/env bash
# The exports, as the viewers' own code reads them. Their totals must equal those of `report --json`.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
decode_quickly
need_mono
need_tool go
need_tool node
[ -d "$SOURCE_DIR/node_modules/speedscope" ] || skip_all "npm install has not been run"

# view CONSUMER FILE [EXPORT_OPTION...]: exports the log, and leaves what the consumer made of it in seen.json.
view() {
    logprof export -o "$2" "${@:3}" "$log" 2> messages
    checked node "$SOURCE_DIR/tests/consumers/$1.mjs" "$2" > seen.json 2> warnings
}

seen() {
    jq -rc "$@" seen.json
}

# pprof [OPTION...]: "NAME FLAT CUMULATIVE" for each function, in the sample type's own unit.
pprof() {
    HOME=$scratch checked go tool pprof -top -nodefraction=0 -edgefraction=0 -unit=minimum "$@" out.pb.gz 2>&1 |
        sed -nE 's/^ *([0-9]+)(ns|B)? +[^ ]+% +[^ ]+% +([0-9]+)(ns|B)? +[^ ]+% +(.*)/\5 \1 \3/p'
}

profile Phases alloc,calls,callspec=program,lines,counter,heapshot
awkward=$'a;b\nc\e[31m"</script>\x1f\u009b'

view devtools out.json
calls='map(select(.cat == "call")) | group_by(.name)'
is "DevTools: each method has its count of calls" "$(seen "$calls | map([.[0].name, (map(.count) | add)])")" \
    "$(query '.calls | sort_by(.method) | map([.method, .calls])')"
is "DevTools: each method has its total time" "$(seen "$calls | map([.[0].name, (map(.ns) | add)])")" \
    "$(query '.calls | sort_by(.method) | map([.method, .total_ns])')"
is "DevTools: calls nest" "$(seen '.[] | select(.name == "Slow:Pause ()") | .parents')" '["Slow:.cctor ()"]'
is "DevTools: calls are on their named threads" "$(seen '.[] | select(.name == "Phases:MakeLate ()") | .thread')" second
is "DevTools: compilations have their count" "$(seen 'map(select(.cat == "jit").count) | add')" "$(query '.jit | map(.compilations) | add')"
is "DevTools: compilations last from their start to their end" "$(seen 'map(select(.cat == "jit").ns) | add')" \
    "$(logprof dump "$log" | awk '$3 == "jit" { for (i = 4; i <= NF; i++) if (sub(/^(duration|nested)_ns=/, "", $i)) sum += $i } END { printf "%.0f", sum }')"
is "DevTools: pauses have their time" "$(seen '[.[] | select(.cat == "gc") | .ns] | add')" "$(query .gc_summary.paused_ns)"
is "a start plus a duration gives the end again, in floating point" \
    "$(jq -c '[.traceEvents[] | select(.ph == "B" or .ph == "E").ts] | sort | [.[:50][] as $start | .[50:][] | $start + (. - $start) == .] | unique' out.json)" "[true]"
is "DevTools: an awkward thread name is exact" "$(seen --arg name "$awkward" 'any(.thread == $name)')" true
tracks='[.traceEvents[] | select(.ph == "C")]'
is "the heap's size is a counter track" "$(jq -c "$tracks"' | map(select(.name == "Heap bytes").args.value)' out.json)" "$(query '.gc | map(.heap_bytes)')"
is "the large object heap has a track" "$(jq "$tracks"' | any(.name == "Heap bytes, loh")' out.json)" true
is "a counter of the runtime has a track" "$(jq "$tracks"' | any(.name == "System: User Time")' out.json)" true
# The sleep makes these three long. A slow machine may add others.
long_slices=$(seen '[.[] | select(.cat == "call" and .longestNs >= 5e8).name] + ["Phases:Main ()", "Slow:.cctor ()", "Slow:Pause ()"] | unique')
pause_starts=$(seen '.[] | select(.name == "Slow:Pause ()").startNs')
view speedscope out.json
is "speedscope reads the trace's nesting" "$(seen '[.[].frames["Phases:Main ()"].total // empty | . * 1000 | round]')" "[$(row calls 'Phases:Main ()' .total_ns)]"
is "speedscope has no warning about the trace" "$(cat warnings)" ""

view devtools out.json --granularity=500ms
is "--granularity keeps the long slices" "$(seen '[.[] | select(.cat == "call").name] | unique')" "$long_slices"
is "--granularity keeps the totals of dropped slices" "$(seen '.[] | select(.name == "Total Phases:MakeLate ()") | .ns')" "$(row calls 'Phases:MakeLate ()' .total_ns)"
like "--granularity says what it dropped" "$(cat messages)" "dropped [0-9]+ slices of the category call, shorter than 500 ms"

filters=("--time=$((pause_starts + 250000000))ns-$((pause_starts + 750000000))ns" --thread=main --name=Pause)
view devtools out.json --kind=calls "${filters[@]}"
is "filters and a kind leave one slice" "$(seen 'map(select(.cat != "gc").name)')" '["Slow:Pause ()"]'
is "that slice is cut to the time range" "$(seen 'map(select(.cat != "gc").ns)')" '[500000000]'
run mono --profile=logprof:output=again.log,calls,callspec=program "$programs/Phases.exe"
view devtools out.json again.log
is "each process is apart" "$(seen '[.[] | select(.name == "Phases:Main ()") | .pid] | unique | length')" 2

view speedscope out.speedscope.json
is "speedscope: the main kind has its total" "$(seen 'map(.total) | add')" "$(query '.allocations | map(.bytes) | add')"
is "speedscope: a thread has its own allocations" "$(seen '.[] | select(.name == "second") | .frames.Late.self')" $((200 * 16))
is "speedscope: an awkward method name is exact" "$(seen --arg name "$awkward" '[.[].frames | keys[] | select(contains($name))] | length')" 1
view speedscope out.speedscope.json --kind=calls
for part in self total; do
    is "speedscope: each method has its $part time" \
        "$(seen "[.[].frames | to_entries[]] | group_by(.key) | map([.[0].key, (map(.value.$part) | add)])")" \
        "$(query ".calls | map(select(.total_ns > 0)) | sort_by(.method) | map([.method, .${part}_ns])")"
done

logprof export --kind=alloc-count -o out.pb.gz "$log" 2> /dev/null
is "pprof: --kind sets the default sample type" "$(pprof | grep -E '^(Early|Late) ')" $'Late 201 201\nEarly 100 100'
is "pprof: allocated bytes have their total" "$(pprof -sample_index=alloc_space -unit=bytes | awk '{ sum += $(NF - 1) } END { print sum }')" "$(query '.allocations | map(.bytes) | add')"
is "pprof: a label selects a thread" "$(pprof -tagfocus=thread=second | grep -E '^(Early|Late) ')" "Late 200 200"
is "pprof: a method's row has its call times" "$(pprof -sample_index=call_time -unit=ns | grep -F 'Phases:Main ()')" "Phases:Main () $(row calls 'Phases:Main ()' .self_ns,.total_ns)"
like "pprof: a method has its file and line" "$(pprof -lines | grep -F MakeLate)" "Phases.cs:$(grep -n 'void MakeLate' "$SOURCE_DIR/tests/programs/Phases.cs" | cut -d : -f 1) "
is "pprof: an awkward name stays on its line" "$(pprof | grep -cF 'a;b\x0ac\x1b[31m"</script>')" 1

profile LockConvoy sample=1000,sample-real
logprof export -o out.pb.gz "$log" 2> /dev/null
for type in cpu:samples:self_ns wall:wall_samples:self_ns delay:locks:wait_ns; do
    IFS=: read -r index list key <<< "$type"
    is "pprof: the sample type $index has its total" "$(pprof "-sample_index=$index" -unit=ns | awk '{ sum += $(NF - 1) } END { printf "%.0f", sum }')" "$(query "[.${list}[].$key] | add")"
done
view devtools out.json
is "DevTools: lock waits have their count" "$(seen 'map(select(.cat == "lock").count) | add')" "$(query '.locks | map(.contentions) | add')"
is "DevTools: lock waits have their time" "$(seen 'map(select(.cat == "lock").ns) | add')" "$(query '.locks | map(.wait_ns) | add')"
load "$log" --idle
is "DevTools: samples, as the main kind, have their total, with the idle threads'" "$(seen '[.[] | select(.cat == "wall") | .selfNs] | add')" "$(query '[.wall_samples[].self_ns] | add')"

if ! is_quick_emulation; then
    label="symbols from another folder"
    build_located built mdb
    mkdir server
    cp built/Located.exe server
    run mono --profile=logprof:sample=1000,lines,alloc,heapshot-on-shutdown,output=located.log server/Located.exe
    logprof export --symbols=built -o lines.pb.gz located.log 2> /dev/null
    like "pprof has the hot line" "$(HOME=$scratch go tool pprof -symbolize=none -raw lines.pb.gz 2>&1)" \
        "Located:Spin \(uint\) $PWD/built/Located.cs:$(line_marked hot)"
fi

label=stub
provide logprof-stub "$BUILD_DIR/logprof-stub"
run logprof-stub --profile=logprof:calls,output=stub.log demo
load stub.log
view devtools out.json
is "DevTools: spans have their times" "$(seen 'map(select(.cat == "span").ns) | sort')" "$(query '.spans | map(.total_ns) | sort')"
is "DevTools: exceptions have their count" "$(seen 'map(select(.cat == "exception").count) | add')" "$(query '.exceptions | map(.count) | add')"

label=names
name=$'</script><!--\'"a;b\nc\e[31m é世 \xff\xc3!'
valid=$'</script><!--\'"a;b\nc\e[31m é世 \ufffd\ufffd!'
escaped=${valid//$'\n'/\\x0a}
escaped=${escaped//$'\e'/\\x1b}
provide namer "$BUILD_DIR/tests/helpers/namer"
run namer nodefaults,alloc,calls,output=fewer.log "$name" 2
run namer nodefaults,alloc,calls,output=names.log "$name" 3
load names.log
is "report --json has the thread's name" "$(query '.threads[-1].name')" "thread $valid"
is "report --json has the method's name" "$(query '.calls[].method')" "method $valid"
is "report --json has the class's name" "$(query '.allocations[].class')" "class $valid"
view devtools out.json
is "DevTools has the thread's name" "$(seen '.[] | select(.cat == "call").thread')" "thread $valid"
is "DevTools has the method's name" "$(seen '.[] | select(.cat == "call").name')" "method $valid"
view speedscope out.speedscope.json
is "speedscope has the thread's name" "$(seen '.[].name')" "thread $valid"
is "speedscope has the frames' names" "$(seen '.[].frames | keys[]')" "class $valid"$'\n'"method $valid"
logprof export --kind=alloc-count -o out.pb.gz names.log
is "pprof has the names, escaped" "$(pprof -tagfocus='thread=^thread </script>.*!$')" "class $escaped 3 3"$'\n'"method $escaped 0 3"
is "folded stacks have the names, escaped" "$(folded alloc-count)" "method ${escaped//;/\\x3b};class ${escaped//;/\\x3b} 3"
logprof diff --kind=alloc-count -o diff.json fewer.log names.log
is "diff --json has the method's name" "$(jq -r '.kinds[].methods[].method' diff.json)" "method $valid"
is "diff --json has the class's name" "$(jq -r '.kinds[].classes[].class' diff.json)" "class $valid"
logprof diff --kind=alloc-count -o diff.txt fewer.log names.log
is "diff has the method's name, escaped" "$(grep -cF "method $escaped" diff.txt)" 1
is "diff has the class's name, escaped" "$(grep -cF "class $escaped" diff.txt)" 1
logprof report names.log > report.txt
is "no file has a control character or invalid UTF-8" \
    "$(grep -laxv '[^[:cntrl:]]*' out.json out.speedscope.json diff.json diff.txt report.txt "$scratch/report.json" 2>&1)" ""

label=huge
run mono --profile=logprof:calls,output=huge.log "$BUILD_DIR/tests/workloads/calls.exe" 29
load huge.log
run logprof export -o out.json huge.log
kept=$(grep '"cat":"call"' out.json | grep -c '"ph":"B"')
exits "the export" 0
is "the slices that it says it dropped, and those that it kept, make up all calls" \
    "$(($(sed -nE 's/.*dropped ([0-9,]+) slices of the category call.*/\1/p' <<< "$err" | tr -d ,) + kept))" \
    "$(query '.calls | map(.calls) | add')"
between "the export keeps some slices" "$kept" 10 150000
between "the file has a size that viewers open" "$(stat -c %s out.json)" 1 5e7
is "the totals have every call" "$(grep '"cat":"total"' out.json | grep -v -e '"Total Compile' -e '"Total GC' -e 'Exception"' | sed 's/,$//' | jq -s 'map(.args.count) | add')" \
    "$(query '.calls | map(.calls) | add')"

label=
run script -qec "logprof export --format=pprof huge.log" /dev/null < /dev/null
exits_showing "binary output to a terminal" 2 "^logprof: pprof is binary"
run logprof export --format=pprof --granularity=1ms -o x huge.log
exits_saying "--granularity with another format than a trace" 2 "only --format=chrome"

done_testing
