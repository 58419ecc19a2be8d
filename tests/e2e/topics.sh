#!/usr/bin/env bash
# Every output follows the one table of topics, as the kinds jit and spans show. The subject is the stub's demo in the golden
# logs: it has the span "collect" within the span "allocate". Expected figures are summed here from the events that `dump` prints.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
golden=$SOURCE_DIR/tests/golden
log=$golden/v1-stub-x86_64.logprof
emulated=$golden/v1-stub-s390x.logprof

# compile_ns LOG [TEXT]: the time of the compilations whose line has TEXT.
compile_ns() {
    logprof dump "$1" | awk -v text="${2:-jit}" '$3 == "jit" && index($0, text) && sub(/.* duration_ns=/, "") { sum += $1 }
        END { printf "%.0f\n", sum }'
}

# span_ns LOG NAME: from that span's beginning to its end.
span_ns() {
    logprof dump "$1" | awk -v name="name=\"$2\"" '{ sub(/\./, "", $1) }
        $3 == "span_begin" { names[++depth] = $4; starts[depth] = $1 }
        $3 == "span_end" { if (names[depth] == name) printf "%.0f\n", $1 - starts[depth]; depth-- }'
}

# folded_sum OPTION...
folded_sum() {
    logprof export --format=folded "$@" "$log" 2> /dev/null | awk '{ sum += $NF } END { printf "%.0f\n", sum }'
}

# exported FORMAT KIND JQ_FILTER
exported() {
    logprof export --format="$1" --kind="$2" "$log" 2> /dev/null | jq -rc "$3"
}

# pprof_total KIND: the total of the file's default sample type, as pprof reads it.
pprof_total() {
    logprof export --kind="$1" -o "$1.pb.gz" "$log" 2> /dev/null &&
        HOME=$scratch go tool pprof -top -nodefraction=0 -unit=ns "$1.pb.gz" 2>&1 | sed -nE 's/.* of ([0-9]+)ns total$/\1/p'
}

declare -A total=([jit]=$(compile_ns "$log") [spans]=$(span_ns "$log" allocate))
declare -A emulated_total=([jit]=$(compile_ns "$emulated") [spans]=$(span_ns "$emulated" allocate))
declare -A category=([jit]=jit [spans]=span)

for kind in jit spans; do
    label=$kind
    between "the log has time of this kind" "${total[$kind]}" 1 1e12
    between "the emulated run has over twice as much" "${emulated_total[$kind]}" $((2 * ${total[$kind]})) 1e12
    for command in export diff; do
        like "$command --help offers it" "$(logprof $command --help | grep -e --kind=)" " $kind(,| |$)"
    done
    is "folded has all of the time" "$(folded_sum --kind=$kind)" "${total[$kind]}"
    is "speedscope has all of the time" "$(exported speedscope $kind '[.profiles[].weights[]] | add')" "${total[$kind]}"
    is "a trace has only its slices and the collections" "$(exported chrome $kind '[.traceEvents[] | select(.ph == "B").cat] | unique')" \
        "[\"gc\",\"${category[$kind]}\"]"
    if command -v go > /dev/null; then
        is "pprof shows all of the time by default" "$(pprof_total $kind)" "${total[$kind]}"
    else
        skip "$kind: pprof" "go is not installed"
    fi
    is "--thread filters it" "$(folded_sum --kind=$kind --thread=nobody)" 0
    is "diff compares it unasked" \
        "$(logprof diff --json "$log" "$emulated" 2> /dev/null | jq -c --arg kind $kind '.kinds[] | select(.kind == $kind) | [.before, .after]')" \
        "[${total[$kind]},${emulated_total[$kind]}]"
    run logprof diff --kind=$kind --fail-over=50 "$emulated" "$log"
    is "the gate passes for the faster run" "$status" 0
done

label=jit
run logprof diff --kind=jit --fail-over=50 "$log" "$emulated"
exits_showing "the gate, for a run that is slower by under a millisecond" 0 "too little to fail for"
is "a method has its own compile time" "$(weight jit '^App:TakeOrders \(\)$')" "$(compile_ns "$log" '"App:TakeOrders ()"')"
is "--name filters it" "$(folded_sum --kind=jit --name=TakeOrders)" "$(compile_ns "$log" TakeOrders)"
like "the tree weighs it" "$(logprof report --section=tree --kind=jit --top=all "$log")" 'top-down \(jit\).*  App:TakeOrders \(\)'
run logprof diff --kind=jit --fail-over=50 "$log" "$golden/v1-handlers-x86_64.logprof"
like "a log without it is no pass" "$err" "v1-handlers-x86_64.logprof has no data of the kind jit; the option jit records this"

label=spans
run logprof diff --kind=spans --fail-over=50 "$log" "$emulated"
exits_saying "the gate, for the slower run" 1 "regression over 50% in spans of the whole run"
is "an inner span is beneath the outer" "$(weight spans '^allocate;collect$')" "$(span_ns "$log" collect)"
is "--name filters it" "$(folded_sum --kind=spans --name=collect)" "$(span_ns "$log" collect)"
like "the tree nests them" "$(logprof report --section=tree --kind=spans --top=all "$log")" $'  span\n[^\n]*  allocate\n[^\n]*   collect$'

# Roots.cs allocates in three lambdas of Main.
label="source names"
for format in speedscope pprof folded; do
    logprof export --format=$format --kind=alloc-count "$golden/v1-roots-x86_64.logprof" 2> /dev/null | gzip -cdf > names
    between "$format names a lambda after its method" "$(grep -acF 'Roots:Main [lambda 1]' names)" 1 1e6
    is "$format lacks the generated name" "$(grep -acF '<Main>c__AnonStorey0:<>m__1' names)" 0
    is "$format keeps two lambdas apart that would get one name" "$(grep -aoE 'Roots:Main \[lambda 0( #0)?\]' names | sort -u | wc -l)" 2
done

label=page
if has_browser; then
    # visit PAGE
    visit() {
        HOME=$scratch node "$SOURCE_DIR/tests/consumers/kinds.mjs" "$1" > seen.json
    }
    seen() {
        jq -rc "$1" seen.json
    }
    logprof export --kind=spans -o report.html "$log" 2> /dev/null
    visit report.html
    is "has no error" "$(seen .faults)" "[]"
    is "starts with the kind that was asked for" "$(seen .first)" "Span time"
    is "has the spans in a flame graph" "$(seen '.kinds["Span time"].frames[:2]')" '["All","allocate"]'
    is "calls them spans" "$(seen '.kinds["Span time"].heading')" Span
    is "has compile time by method" "$(seen '.kinds["JIT time"].heading')" Method
    logprof diff -o diff.html "$log" "$emulated" 2> /dev/null
    visit diff.html
    is "a diff has no error" "$(seen .faults)" "[]"
    is "a diff compares spans" "$(seen '.kinds["Span time"].frames[:2]')" '["All","allocate"]'
    is "a diff compares compile time" "$(seen '.kinds | has("JIT time")')" true
else
    skip "the page" "it needs node, chromium and npm ci, and no emulator"
fi

done_testing
