#!/usr/bin/env bash
# Pools of threads are summed by name, and the processes of a recording stand at their true times. tests/programs/Crew.cs has
# the truth, and prints its own clocks.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono
host=${MONO##*/}

# shellcheck disable=SC2016 # the inner shell expands it
logprof record -o crew.log -e nodefaults,sample=1000,alloc,exception,gc -- \
    sh -c 'mono "$1" 1; sleep 0.5; mono "$1" 60 --password=hunter2; mono "$1" 10 --password=hunter2' - "$programs/Crew.exe" 2> /dev/null |
    jq -s . > truth.json
# truth JQ_FILTER
truth() {
    jq -rc "$1" truth.json
}
busy=$(truth '.[1].pid')

label="one process"
load crew.log --process="$busy"
# pool NAME JQ_FILTER
pool() {
    query --arg name "$1" ".thread_pools[] | select(.name == \$name) | $2"
}
is "threads of one name are a pool" "$(pool loader .threads)" 3
is "so are those that differ in a number" "$(pool 'Worker *' .threads)" 4
is "two names that end in a digit are none" "$(pool IPv4 .threads) $(pool IPv6 .threads)" "1 1"
between "a pool has its threads' CPU time" "$(pool loader "(.cpu_ns + .unsampled_ns) / $(truth '.[1].loaders_ns')")" 0.5 1.2
between "so has a numbered one" "$(pool 'Worker *' "(.cpu_ns + .unsampled_ns) / $(truth '.[1].workers_ns')")" 0.5 1.2
is "that is the sum of their samples" "$(pool loader .cpu_ns)" "$(query '[.threads[] | select(.name == "loader").cpu_ns] | add')"
is "the pools have all samples" "$(query '([.thread_pools[].cpu_ns] | add) == ([.samples[].self_ns] | add)')" true
is "threads still has each thread" "$(query '[.threads[].name | select(test("^(loader|Worker)"))] | length')" 7
run logprof report --section=cpu --top=all --process="$busy" crew.log
like "the text has a row for a pool" "$out" "  Worker \* \(4 threads\)"$'\n'
is "and none for its threads" "$(grep -c 'Worker [0-9]' <<< "$out")" 0
load crew.log --process="$busy" --thread='Worker *'
has_objects Crate 400

label="three processes"
load crew.log
is "a pool spans the processes of one program" "$(pool loader .threads)" 9
is "each process has its name" "$(query '[.logs[] | [.pid, .program]]')" "$(truth "map([.pid, \"$host Crew.exe\"])")"
between "a process has its CPU time" "$(query ".logs[1] | (.cpu_ns + .unsampled_ns) / $(truth '.[1].process_ns')")" 0.5 1.2
is "the first starts at 0" "$(query '.logs[0].start_offset_ns')" 0
between "the second starts after the first one's end and the pause" \
    "$(query '.logs[1].start_offset_ns - .logs[0].duration_ns')" 0.49e9 "$(truth '(.[1].before_ms - .[0].after_ms) * 1e6')"

time='[0-9.]+ m?s'
run logprof report crew.log
like "the report has a row for each" "$out" $'\n'" +\+$time +$time +$time +$busy  $host Crew.exe"$'\n'
is "at first look, only the first has its arguments" "$(grep -c hunter2 <<< "$out")" 0
is "the summary on request has those of all" "$(logprof report --section=summary crew.log | grep -c hunter2)" 2
like "a short table keeps the busiest, and sums the rest" "$(logprof report --top=1 crew.log)" \
    " $busy  $host Crew.exe"$'\n'" +\.\.\. +$time +and 2 more"

# misplaced: reads [{pid, from_ms, to_ms}] of the throws on a timeline. Prints the processes for which the distance from the first
# one's throw cannot be that on the system's clock.
misplaced() {
    jq -c --slurpfile truth truth.json 'INDEX(.pid) as $shown | $truth[0] | map(. + $shown["\(.pid)"]) | .[0] as $first
        | map(select(.from_ms == null or .to_ms - $first.from_ms < .before_ms - $first.after_ms - 15
            or .from_ms - $first.to_ms > .after_ms - $first.before_ms + 15).pid)'
}

for order in forwards backwards; do
    label="logs given $order"
    logs=(crew.log)
    [ $order = forwards ] || logs=("crew.log.$(truth '.[2].pid')" "crew.log.$busy" -)
    logprof export --format=chrome "${logs[@]}" < crew.log > trace.json 2> /dev/null
    is "the trace has each throw at its true time" \
        "$(jq '[.traceEvents[] | select(.name == "Whistle") | {pid, from_ms: (.ts / 1000), to_ms: (.ts / 1000)}]' trace.json | misplaced)" "[]"
    logprof export --format=html --name=Whistle "${logs[@]}" < crew.log 2> /dev/null | page_json > page.json
    is "so has the page, to within a step" "$(jq '.run | . as $run | .tables[.recorded[] | select(.name == "exception").table]
        | [[.bucket, .thread] | transpose[] | .[1] as $index | {pid: $run.logs[$run.threads[] | select(.index == $index).log].pid,
            from_ms: ((.[0] - 0.5) * $run.bucket_ns / 1e6), to_ms: ((.[0] + 1.5) * $run.bucket_ns / 1e6)}]' page.json | misplaced)" "[]"
    is "neither has the arguments" "$(cat trace.json page.json | grep -c hunter2)" 0
done

label="unrelated logs"
old=$SOURCE_DIR/tests/golden/v1-stub-x86_64.logprof
run logprof export --format=chrome "$old" "crew.log.$busy"
exits_saying "the trace" 0 "leaves out 1 long gap"
load "crew.log.$busy" "$old"
between "the later one follows soon after the earlier" "$(jq '[.traceEvents[].ts // 0] | max * 1000' <<< "$out")" \
    "$(query '[.logs[].duration_ns] | max / 2')" "$(query '[.logs[].duration_ns] | add * 1.2')"

label=page
if has_browser; then
    logprof export --kind=alloc-count --name=Crate -o crew.html crew.log 2> /dev/null
    HOME=$scratch checked node "$SOURCE_DIR/tests/consumers/processes.mjs" crew.html "$busy" > seen.json
    # seen JQ_FILTER
    seen() {
        jq -rc "$1" seen.json
    }
    is "no error" "$(seen .faults)" "[]"
    is "the overview lists the processes" "$(seen '.rows | map(.[:2])')" "$(truth "map([\"$host Crew.exe\", \"\\(.pid)\"])")"
    is "each has a lane with its objects" "$(seen '.lanes | map(select(.title | test("pid")).figure)')" '["900","900","900"]'
    is "each is drawn after the one before" "$(seen '.lanes | map(select(.title | test("pid")))
        | [.[0].right < .[1].left, .[1].right <= .[2].left + 1]')" "[true,true]"
    is "a pool has one lane in each" "$(seen '.lanes | map(select(.title | test("^Worker")) | "\(.title): \(.figure)")')" \
        "$(truth 'map("Worker * (4 threads): 400")')"
    is "choosing a pool shows its threads" "$(seen '.opened | map(select(.title | test("^loader, id")).figure)')" '["100","100","100"]'
    like "it narrows the flame graph" "$(seen .ofPool)" '^All 300 '
    like "the choice survives a reload" "$(seen .reloaded)" '^All 300 '
    like "choosing a process narrows it too" "$(seen .ofProcess)" '^All 900 '
else
    skip "the page in a browser" "that needs Node.js, Chromium and npm ci"
fi

done_testing
