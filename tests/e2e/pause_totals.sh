#!/usr/bin/env bash
# Every view has the same total of pauses, which on .NET is the runtime's own. A range of time has just its part of them.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"

# paused_ns [REPORT_OPTION...]
paused_ns() {
    logprof report --json "$@" "$log" | jq .gc_summary.paused_ns
}

# traced_ns [EXPORT_OPTION...]: the summed lengths of the pauses in a trace.
traced_ns() {
    logprof export --format=chrome "$@" "$log" 2> /dev/null |
        jq '[.traceEvents[] | select(.cat == "gc") | .ts * 1000 * (if .ph == "E" then 1 else -1 end) | round] | add'
}

paged_ns() {
    logprof export --format=html "$log" 2> /dev/null | page_json |
        jq '[.run | .pauses[], .other_pauses[] | .ns] | add'
}

# The summary's figure, which has three digits.
summarized_ns() {
    logprof report --section=summary "$log" |
        awk '$1 == "Paused" { printf "%.0f\n", $2 * ($3 == "s" ? 1e9 : $3 == "ms" ? 1e6 : $3 == "us" ? 1e3 : 1) }'
}

as_range() {
    jq -rn "[$1, $2] | map(\"\(. / 1e9 | floor).\(1e9 + . % 1e9 | tostring[1:])\") | \"--time=\" + join(\"-\")"
}

views_agree() {
    local total
    total=$(paused_ns)
    between "the summary has the total" "$(jq -n "$(summarized_ns) / $total")" 0.994 1.006
    is "the page has the total" "$(paged_ns)" "$total"
    is "a trace has the total" "$(traced_ns)" "$total"
}

# The range is the middle third of the longest pause.
ranges_cut_pauses() {
    local from to inside
    read -r from to < <(query '.gc | max_by(.pause_ns) | "\(.time_ns - .pause_ns * 2 / 3 | floor) \(.time_ns - .pause_ns / 3 | floor)"')
    inside=$(as_range "$from" "$to")
    like "a range within a pause is all pause" "$(logprof report --section=gc "$inside" "$log")" "Pauses took 100\.0% of the time"
    is "a trace of that range agrees" "$(traced_ns "$inside")" "$(paused_ns "$inside")"
    is "three ranges add up to the whole" \
        $(($(paused_ns "$(as_range 0 "$from")") + $(paused_ns "$inside") + $(paused_ns "$(as_range "$to" 1e12)"))) "$(paused_ns)"
}

label="a released log"
load "$SOURCE_DIR/tests/golden/v1-roots-x86_64.logprof"
views_agree
ranges_cut_pauses

if ! has_dotnet || ! has_part recorder || [ "$EMULATOR" ]; then
    skip "the totals of .NET" "there is no .NET SDK for this CPU"
    done_testing
    exit
fi

# The runtime reads its clock a moment before it tells a profiler, and on a busy machine it may lose its CPU in between. That
# spoils an occasional run, where a mistake of ours would spoil all three.
record_pauses() {
    for _ in 1 2 3; do
        profile_dotnet PauseTotal "" "$1"
        [ "$status" = 0 ] || break
        [ "$(query ".gc_summary.paused_ns / $out | . < 0.98 or . > 1.02")" = true ] || break
    done
}

for server in 0 1; do
    for work in background brief service; do
        # Under server GC, the runtime counts too much for a background collection that younger ones interrupt; see docs/figures.md.
        [ $server,$work = 1,service ] && concurrent=0 || concurrent=1
        DOTNET_gcServer=$server DOTNET_gcConcurrent=$concurrent variant="$work, gcServer=$server" record_pauses $work
        exits "the program" 0
        between "the total is the runtime's, within 2%" "$(query ".gc_summary.paused_ns / $out")" 0.98 1.02
        # A background collection is written after the younger ones that followed its pause. Times are rounded, so 1 us is allowed.
        is "no pause overlaps another" \
            "$(query '.gc | sort_by(.time_ns) | [range(1; length) as $i | select(.[$i].time_ns - .[$i].pause_ns < .[$i - 1].time_ns - 1000)] | length')" 0
        [ $work != background ] || [ $server = 1 ] || views_agree
    done
done
ranges_cut_pauses

done_testing
