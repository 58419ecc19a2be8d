#!/usr/bin/env bash
# Each ailment of tests/programs/Ailments.cs gives one finding, with its method and line, and a healthy program gives none.
# tests/unit/findings.c has the ranking, and the problems that cannot be brought about on every machine.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"

# A busy machine adds findings that are true, but not about the program.
of_program='[.findings[] | select(.problem | startswith("cpu-") | not)]'

# found PROBLEM KEY
found() {
    query --arg problem "$1" ".findings[] | select(.problem == \$problem) | .$2"
}

# pasted PROBLEM: runs that finding's command, as the text report prints it.
pasted() {
    local next
    next=$(found "$1" next)
    logprof report "${@:2}" -- "$log" | sed -n 's/^     Next: //p' | grep -Fx -- "$next" | checked bash
}

# In this log, Nest throws 1,200 Mishaps.
for name in plain.log "it's \$HOME; \`a b\`*.log" -dash.log $'two\nlines\e[31m.log'; do
    printf -v label 'a log named %q' "$name"
    cp "$SOURCE_DIR/tests/golden/v1-handlers-x86_64.logprof" "./$name"
    load "$name" --
    like "the command works when pasted" "$(pasted exception-storm)" '1,200 .*Handlers:Nest'
done

label="a stored log"
load plain.log
is "a finding has the documented keys" "$(query '.findings[0] | [.problem, .method, .route, (.text, .next | type)]')" \
    '["exception-storm","Handlers:Nest (int,bool)",null,"string","string"]'
like "the report opens with it" "$(logprof report plain.log)" $'^Findings[^\n]*\n  1\\. Handlers:Nest throws Mishap 1,200 times'
load plain.log --time=0-100s --program='Handlers, No such'
like "the command keeps the filters" "$(found exception-storm next)" " --program='Handlers, No such' --time=0s-100s "
like "it still works" "$(pasted exception-storm --time=0-100s --program='Handlers, No such')" '1,200 .*Handlers:Nest'
is "what a filter leaves out is not found" "$(logprof report --section=findings --name=NoSuchMethod plain.log 2> /dev/null | head -n 1)" \
    "Findings in what the filter keeps: nothing stands out"
load - < plain.log
is "a pipe cannot be read again, so the cure comes next" "$(found exception-storm next)" "$(found exception-storm cure)"

if [ "$EMULATOR" ]; then
    label='' skip "the ailments" "under an emulator, compiling outweighs them"
    done_testing
    exit
fi

if has_part recorder; then
    label="a hostile name"
    "$BUILD_DIR/tests/helpers/namer" nodefaults,alloc,calls,output=names.log $'\'$(touch planted)\n\e[31m"' 15000000
    load names.log --program='method*'
    # On a fast machine the finding is about its allocations, and on a slow one about its time.
    like "the command finds the method" "$(pasted "$(query '.findings[0].problem')" --program='method*')" '100\.0% .* method .*planted'
    succeeds "nothing in the name is run" test ! -e planted
    is "no control character is printed" "$(logprof report --program='method*' names.log | grep -c '[[:cntrl:]]')" 0
fi

# ail OPTIONS SECONDS AILMENT...: records the program, behind the command in the array $under, and loads the log.
under=()
ail() {
    local command=(mono "$programs/Ailments.exe")
    if [ "$runtime" = dotnet ]; then
        build_on_dotnet Ailments
        command=(dotnet Ailments.dll)
    fi
    label="${label%%,*}, ${*:3}$1"
    rm -f ailments.log
    run "${under[@]}" profiled "output=ailments.log$1" "${command[@]}" "${@:2}"
    load ailments.log
}

# printed AILMENT: the figure that the last run printed for it.
printed() {
    sed -n "s/^$1=//p" <<< "$out"
}

most_lines() {
    logprof report "$log" | awk '/^$/ { ended = 1 } /^  [1-5]\. / { lines = 0 } !ended && ++lines > most { most = lines } END { print most }'
}

# finds PROBLEM METHOD AILMENT: the last run has that one finding. Sets $text to its sentence, without commas.
finds() {
    local line
    line=$(grep -n "// \[$3\]" "$SOURCE_DIR/tests/programs/Ailments.cs" | cut -d : -f 1)
    text=$(found "$1" text | tr -d ,)
    is "there is one finding, with the method and the line" "$(query "$of_program | map([.problem, .method, .line])")" \
        "[[\"$1\",\"Ailments:$2 ()\",$line]]"
    like "its sentence has both" "$text" "^Ailments:$2 \(Ailments.cs:$line\)"
    like "its command shows the method" "$(pasted "$1")" "Ailments:$2"
    between "no finding has over three lines" "$(most_lines)" 2 3
}

single_ailments() {
    ail "" 0 hot
    finds hot-method Digest hot

    ail "" 0.7 garbage
    finds heavy-allocation Concatenate garbage
    like "it tells what allocates" "$text" ' in string:Concat'
    ail ,alloc-sample 0.7 garbage
    finds heavy-allocation Concatenate garbage
    like "sampled allocations tell the class" "$text" ' GB of String'

    ail "" 0.5 convoy
    finds lock-convoy Book convoy
    like "it names the lock" "$text" ' a lock on Ledger'

    ail "" 0 storm
    finds exception-storm Validate storm
    like "it has the program's count" "$text" " FormatException $(printed storm) times"

    ail "" 0 induced
    finds induced-gc Tidy induced
    like "it has the program's count" "$text" " $(printed induced) collections"

    ail "" 0 cold
    is "compiling is the one alarm" "$(query "$of_program | map(select(.remark | not).problem)")" '["jit-startup"]'
    between "it counts the compilations" "$(found jit-startup text | tr -d , | grep -oE '[0-9]+ compilations' | cut -d ' ' -f 1)" 8000 9000

    # With so large a nursery, the program's own collection is the first.
    MONO_GC_PARAMS=nursery-size=256m,major=marksweep DOTNET_GCgen0size=10000000 DOTNET_gcConcurrent=0 ail "" 0 hoard
    between "the long pause is the one that the program measured" "$(found long-pause text |
        jq -R "capture(\"up to (?<size>[0-9.]+) (?<unit>m?s)\") | (.size | tonumber) * {ms: 1, s: 1000}[.unit] / $(printed hoard)")" 0.5 1.01

    ail "" 0.5 idle even
    is "a healthy program has no finding" "$(query "$of_program")" "[]"
}

# Three threads that always want to run share one CPU.
crowded_ailments() {
    local under=(taskset -c "$(taskset -cp $$ | grep -oE '[0-9]+$')")
    ail "" 0 hot storm garbage
    is "each ailment is among the first three findings" "$(query '.findings[:3] | map([.problem, .method]) | sort')" \
        '[["exception-storm","Ailments:Validate ()"],["heavy-allocation","Ailments:Concatenate ()"],["hot-method","Ailments:Digest ()"]]'
    is "the lack of a CPU is found too" "$(query '[.findings[].problem | select(startswith("cpu-"))] | length')" 1
}

check_ailments() {
    single_ailments
    if type -P taskset > /dev/null && grep -qs '[1-9][0-9]*$' /proc/self/schedstat; then
        crowded_ailments
    else
        skip "waiting for a CPU" "it needs taskset, and a kernel that counts such waits"
    fi
}
on_mono_and_newest_dotnet check_ailments

done_testing
