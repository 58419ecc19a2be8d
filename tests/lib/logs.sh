# shellcheck shell=bash
# shellcheck disable=SC2154 # tap.sh sets $scratch and $programs
# Sourced by tap.sh: records logs, reads figures from them, and checks the common ones.

# load LOG [REPORT_OPTION...]: makes LOG the subject of the queries below. Returns the report's status, and sets $load_status to it.
load() {
    log=$1
    logprof report --json "${@:2}" "$log" > "$scratch/report.json"
    load_status=$?
    return $load_status
}

# profile PROGRAM OPTIONS [ARGUMENT...]: runs a test program under the module, and loads its log.
# shellcheck disable=SC2034 # the assertions read the label
profile() {
    label=$1${variant:+ ($variant)}
    rm -f "$1.logprof"
    run mono "--profile=logprof:output=$1.logprof,$2" "$programs/$1.exe" "${@:3}"
    load "$1.logprof"
}

# query [JQ_OPTION...] JQ_FILTER: applies it to the loaded log's `report --json`.
query() {
    checked test -s "$scratch/report.json" && jq -rc "$@" "$scratch/report.json"
}

# pause_between_phases LOG: the fraction of a run of Phases.cs at which it is between its two phases.
pause_between_phases() {
    load "$1"
    query '(.threads | INDEX(.name) | .first.end_ns + .second.start_ns) / 2 / .logs[0].duration_ns'
}

# row LIST NAME KEYS: those keys of the rows for that class or method.
row() {
    query --arg name "$2" "[.$1[] | select((.class // .method) == \$name) | $3] | join(\" \")"
}

# of_method LIST METHOD KEY: prints the jq expression for that key of the method's row.
of_method() {
    echo "(.$1[] | select(.method == \"$2\") | .$3)"
}

# heap [HEAP_OPTION...] JQ_FILTER: applies it to the loaded log's `heap --json`.
heap() {
    logprof heap --json "${@:1:$#-1}" "$log" 2> /dev/null | jq -rc "${*: -1}"
}

# page_data PAGE: the JSON inside an HTML report.
page_data() {
    sed -n 's/^<script id="data"[^>]*>\([^<]*\)<.*/\1/p' "$1" | base64 -d | gunzip
}

# folded KIND [EXPORT_OPTION...]: the loaded log's folded stacks, with every frame that was recorded, stubs included.
folded() {
    local every_frame=--native
    [[ " $* " != *" --managed "* ]] || every_frame=
    logprof export --format=folded --kind="$1" $every_frame "${@:2}" "$log" 2> /dev/null
}

# page_json: reads a page, and prints the JSON that is packed inside it.
page_json() {
    sed -n 's/^<script id="data"[^>]*>\([^<]*\)<.*/\1/p' | base64 -d | gunzip
}

# weight KIND EXTENDED_REGEX: the sum over the folded stacks that match. If the decoder gives no results, it prints nothing and fails.
weight() {
    local sum
    sum=$(
        folded "$1" | pattern=$2 checked awk '
            { weight = $NF; sub(/ [0-9]+$/, "") }
            $0 ~ ENVIRON["pattern"] { sum += weight }
            END { printf "%.0f\n", sum }'
        [[ ${PIPESTATUS[*]} = [03]" 0" ]]
    ) && echo "$sum"
}

# share KIND PART WHOLE: the weight of the stacks that match PART, over that of those matching WHOLE.
share() {
    jq -n "$(weight "$1" "$2") / $(weight "$1" "$3")"
}

# cut_share: the part of the loaded log's CPU samples, by weight, that lack their outer frames.
cut_share() {
    share cpu '^\[stack cut\]' .
}

# log_is_whole DESCRIPTION
log_is_whole() {
    is "$1: the log is complete" "$(query .complete)" true
    is "$1: no event is lost" "$(query .lost_events)" 0
}

# log_has_problem DESCRIPTION PROBLEM_REGEX
log_has_problem() {
    is "$1: the report's exit status is 3" "$load_status" 3
    like "$1: the report names the problem" "$(query .problems)" "$2"
}

# ran_unharmed OUTPUT [STATUS]: for the last `profile`.
ran_unharmed() {
    exits_printing "the program" "${2:-0}" "$1"
    says_nothing "the program"
    log_is_whole "the recording"
}

# has_objects CLASS COUNT [BYTES]
has_objects() {
    is "$2 objects of $1 are counted" "$(row allocations "$1" .count)" "$2"
    [ $# -lt 3 ] || is "the objects of $1 take $3 bytes" "$(row allocations "$1" .bytes)" "$3"
}

# has_calls METHOD COUNT
has_calls() {
    is "the calls of $1 come to $2" "$(row calls "$1" .calls)" "$2"
}

# damage_at_random LOG ROUNDS JUDGE: in each round, cuts a copy of the log or flips a bit in it, at a seeded place, and writes its report
# to damaged.json under a cap on time and memory. JUDGE gets the report's status, and 1 if a bit was flipped or else 0.
# Prints the rounds for which JUDGE fails.
damage_at_random() {
    local round at flipped bytes code cap=(prlimit --as=500000000 --cpu=10)
    [ -z "$EMULATOR" ] || cap=(timeout 100) # QEMU itself would not fit
    checked test -s "$1" || return
    mapfile -t bytes < <(od -An -v -tu1 -w1 "$1")
    RANDOM=6
    for ((round = 0; round < $2; round++)); do
        at=$(((RANDOM << 15 | RANDOM) % ${#bytes[@]}))
        head -c $at "$1" > damaged.log
        if ((round % 2)); then
            printf -v flipped '\\x%02x' $((bytes[at] ^ 1 << RANDOM % 8))
            { printf %b "$flipped"; tail -c +$((at + 2)) "$1"; } >> damaged.log
        fi
        may_fail "${cap[@]}" logprof report --json damaged.log > damaged.json 2> /dev/null
        code=$?
        "$3" $code $((round % 2)) || echo "round $round, byte $at: status $code"
    done
}
