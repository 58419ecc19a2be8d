#!/usr/bin/env bash
# Without the option `lines`, on each runtime: the program's rows name the lines that its source marks.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder

line_of() {
    grep -n -F "// $1" "$SOURCE_DIR/tests/programs/MarkedLines.cs" | cut -d : -f 1
}

# blames LIST METHOD MARK
blames() {
    is "$1: the row of $2 has the line of \"$3\"" \
        "$(query ".program.$1[] | select(.method | startswith(\"MarkedLines:$2 \")) | .line")" "$(line_of "$3")"
}

# weight_at KIND CALLER_MARK MARK: the weight of the stacks in which the one line calls the other.
weight_at() {
    folded "$1" --lines | grep -E "MarkedLines.cs:$(line_of "$2");[^;]*MarkedLines.cs:$(line_of "$3")[; ]" |
        awk '{ sum += $NF } END { print sum + 0 }'
}

# record_marked OPTIONS SECONDS
record_marked() {
    rm -f run.log
    run profiled "output=run.log,$1" "${program[@]}" "$2"
    load run.log --top=all
}

check_lines() {
    choose MarkedLines
    run "${program[@]}" 0
    local unprofiled=$out
    like "the program prints a stack trace" "$unprofiled" "at MarkedLines.Refuse"

    record_marked "" 0.3
    ran_unharmed "$unprofiled"
    blames exceptions Refuse "the common throw"
    blames exceptions Parse "the library throws"
    # .NET's own walker does not tell a faulting instruction from a return address.
    [ "$runtime,$ARCH" = dotnet,generic ] || blames exceptions Follow "the fault"
    if [ "$runtime" = mono ]; then
        blames exceptions Index "the failed check"
    else
        is "the code that a method's checks share has no line" \
            "$(query '.program.exceptions[] | select(.method | startswith("MarkedLines:Index ")) | [.count, .line]')" "[5,null]"
    fi
    is "one line has its throws, with its caller's line" "$(weight_at exception "the call of Refuse" "the common throw")" 30
    is "so has the other" "$(weight_at exception "the call of Refuse" "the rare throw")" 10
    if [[ $runtime = mono && $(mono --version) = *"version 5."* ]]; then
        skip "the lines of other events" "Mono 5 needs the option lines for those"
        return
    fi
    blames locks Queue "the wait"
    [ "$runtime" = mono ] || blames pinned_allocations Pin "the pinned array"
    if [ "$ARCH" != generic ]; then # there a sample has only its innermost frame
        blames samples Search "the library runs"
        at_least "samples have the caller's line too" "$(weight_at cpu "the call of Search" "the library runs")" 1
    fi
    ! is_quick_emulation || return 0

    record_marked alloc-sample=4k 0
    blames allocations Stock "the common crate"
    blames allocations Label "the library allocates"

    record_marked alloc 0
    ran_unharmed "$unprofiled"
    has_objects Crate 400000
    blames allocations Stock "the common crate"
    blames allocations Label "the library allocates"
    like "a note says that the lines are sampled" "$(query .notes)" "lines of allocations are estimated from [0-9]+ samples"
    blames allocations Contend "a single allocation"
    local common rare
    common=$(weight_at alloc-count "the call of Stock" "the common crate")
    rare=$(weight_at alloc-count "the call of Stock" "the rare crate")
    is "the lines of a method add up to its exact count" $((common + rare)) 400000
    # The samples grow sparser, and so tell as much as 130 even ones or more. This allows five standard errors.
    between "a line has about its share" "$common" 225000 375000
}
on_each_runtime check_lines

# What a freed table holds depends on the addresses, so the program runs several times.
check_odd_methods() {
    local round rounds=10
    [ -z "$EMULATOR" ] || rounds=1
    choose OddMethods
    for ((round = 1; round <= rounds; round++)); do
        rm -f run.log
        run profiled output=run.log "${program[@]}"
        exits_printing "methods that are compiled twice or emitted, run $round" 0 "800 caught"
    done
    load run.log
    is "the throw beneath an emitted method has its line" \
        "$(query '.program.exceptions[] | select(.class.name == "System.FormatException") | .line')" \
        "$(grep -n 'throw new FormatException' "$SOURCE_DIR/tests/programs/OddMethods.cs" | cut -d : -f 1)"
}

check_early_call() {
    local line
    line=$(grep -n 'the early allocation' "$SOURCE_DIR/tests/programs/EarlyCall.cs" | cut -d : -f 1)
    LD_LIBRARY_PATH+=:$BUILD_DIR/tests/.libs run mono --profile=logprof:alloc,output=early.log --profile=late "$programs/EarlyCall.exe"
    exits_printing "a method that runs before it is reported" 0 "done"
    load early.log
    if [[ $(mono --version) = *"version 5."* ]]; then
        skip "the line of its allocations" "Mono 5 needs the option lines for those"
        return
    fi
    is "both of its allocations have their line" "$(folded alloc-count --lines | grep -c "EarlyCall.cs:$line;Parcel 1$")" 2
}

if has_part mono && [ "$MONO" ] && [ "$MCS" ]; then
    runtime=mono label=Mono check_odd_methods
    label=Mono check_early_call
fi

done_testing
