#!/usr/bin/env bash
# Blocking waits, the holders of locks, idle threads, and the findings about them. tests/programs/Waits.cs tells the scenes.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
decode_quickly

# play SCENE OPTIONS: records it, and loads its log.
play() {
    label="${label%%,*}, $1 with ${2:-the defaults}"
    choose Waits
    rm -f waits.log*
    run profiled "output=waits.log${2:+,$2}" "${program[@]}" "$1"
    exits_showing "the program" 0 'done$'
    load waits.log
}

printed() {
    sed -n "s/^$1=//p" <<< "$out"
}

line_of() {
    grep -n "// \[$1\]" "$SOURCE_DIR/tests/programs/Waits.cs" | cut -d : -f 1
}

# found PROBLEM FILTER: applies it to each finding of that problem.
found() {
    query --arg problem "$1" "[.findings[] | select(.problem == \$problem) | $2] | sort"
}

# The program's clock also covers the way into and out of the call. Each wait lasts 100 ms at least.
check_each_kind() {
    local method call rows
    while read -r method call; do
        rows="[.waits[] | .call as \$call | .stacks[] | select(any(.frames[]; . == \"Waiter:$method ()\")) | .call = \$call]"
        is "$method waits in $call" "$(query "$rows | map(.call) | unique | join(\" \")")" "$call"
        between "$method waits for as long as it measured" "$(query "$rows | map(.wait_ns) | add")" 0.99e8 "$(printed "$method")"
    done << 'END'
TaskWait Task.Wait
TaskResult Task.Result
GetResult Task.GetAwaiter().GetResult
SemaphoreWait SemaphoreSlim.Wait
ReadLock ReaderWriterLockSlim.EnterReadLock
SlimEventWait ManualResetEventSlim.Wait
EventWait WaitHandle.WaitOne
AnyWait WaitHandle.WaitAny
MutexWait WaitHandle.WaitOne
MonitorWait Monitor.Wait
Join Thread.Join
Interrupted Thread.Sleep
END
}

check_idle_threads() {
    local without_program='[.waits[].stacks[] | select(any(.frames[]; test("^Wait(s|er)[:/]")) | not) | .wait_ns] | add // 0'
    local idle_ns idle_wall_ns wall_ns
    idle_ns=$(query .idle_wait_ns) idle_wall_ns=$(query .idle_wall_ns) wall_ns=$(query '[.wall_samples[].self_ns] | add')
    is "no wait is without a method of the program" "$(query "$without_program")" 0
    like "a note tells of the idle time" "$(query '.notes[]')" 'blocking waits leave out [0-9.]+ s .* --idle'
    load waits.log --idle
    is "--idle shows what was left out" "$(query "$without_program")" "$idle_ns"
    [ -z "$EMULATOR" ] || return 0
    at_least "the wall samples lack the timer's, the finalizer's and the pool's 100 ms" "$idle_wall_ns" 2e8
    is "--idle shows those too" "$(query '[.wall_samples[].self_ns] | add')" $((wall_ns + idle_wall_ns))
    load waits.log
    at_least "the program's blocked threads stay in the wall samples" "$(row wall_samples 'Waiter:Forever ()' .total_ns)" 5e7
}

still_blocked='[.open[] | select(.wait) | [.thread, .wait.call]]'

check_kinds() {
    play kinds waits,sample-real
    check_each_kind
    is "a blocked call counts once, however long it spins" "$(query '.waits[] | select(.call == "Task.Result") | .count')" 1
    like "the text has the method, the line and the call" "$(logprof report --section=waits --top=all waits.log)" \
        "Waiter:TaskResult \(Waits.cs:$(line_of result)\), Task.Result"
    is "the wait that never ended is open" "$(query "$still_blocked")" '[["Forever","SemaphoreSlim.Wait"]]'
    is "every frame has its name" "$(query '[.waits[].stacks[].frames[] | select(startswith("["))]')" '[]'
    is "a single wait is no finding" "$(query '[.findings[] | select(.section == "waits")]')" '[]'
    check_idle_threads
}

check_with_calls_and_rotation() {
    play kinds waits,rotate=100ms,callspec=T:Waiter
    is "only the chosen calls are counted" "$(query '[.calls[].method | select(startswith("Waiter:") | not)]')" '[]'
    has_calls 'Waiter:Interrupted ()' 1
    is "a wait that spans pieces counts once" "$(query '.waits[] | select(.call == "Task.Result") | .count')" 1
    load "$(printf '%s\n' waits.log.piece-* | sort -V | tail -n 1)"
    is "the last piece knows of a wait from an earlier one" "$(query "$still_blocked | map(select(.[0] == \"Forever\"))")" \
        '[["Forever","SemaphoreSlim.Wait"]]'
}

# lock_of WAITER: the jq expression for the row of the lock that this method waits for.
lock_of() {
    echo "(.each_lock[] | select(any(.waiters[]; .method == \"Waits:$1 ()\")))"
}

check_holders() {
    # An emulator does not show where a thread is blocked, so there it takes the holder's own waits.
    play holders "${EMULATOR:+waits}"
    is "each lock has a row" "$(query '[.each_lock[] | select(any(.waiters[]; .method | test("Rate|Count|Second"))) | .class] | sort')" \
        '["Baton","System.Object","System.Object"]'
    is "the list by class still has one for each class" "$(query '[.locks[] | select(.class == "System.Object")] | length')" 1
    is "a sleeping holder is named" "$(query "$(lock_of Rate).holders[0] | [.method, .line, .doing, .thread]")" \
        "[\"Waits:Audit ()\",$(line_of audit),\"Thread.Sleep\",\"Audit\"]"
    between "it caused most of the waiting" "$(query "$(lock_of Rate) | .holders[0].wait_ns / .wait_ns")" 0.5 1
    like "a running holder is named" "$(query "$(lock_of Count).holders[0].frames[]")" $'Waits:Compute \\(int\\)\nWaits:Digest'
    local name
    for name in First Second Third; do
        [ "$(printed $name)" = 0 ] || at_least "the holder is followed during a wait: $name" \
            "$(query "[$(lock_of Second).holders[] | select(.thread | test(\"${name/First/^main$}\"; \"i\")).wait_ns] | add / $(printed $name)")" 0.4
    done
    like "the holder is the finding" "$(found lock-holder .text)" "Waits:Audit \(Waits.cs:$(line_of audit)\) holds a lock on Object [a-z ]*in Thread.Sleep, and keeps Waits:Rate"
    is "its victim is not" "$(found lock-convoy '.method | select(test("Rate"))')" '[]'
    load waits.log --name=Waits:Rate
    is "a filter chooses the waits, and keeps their holders" "$(query '[.each_lock[].holders[0].method]')" '["Waits:Audit ()"]'
    [ -z "$EMULATOR" ] || return 0
    is "the report advises the option that was off, and no other" \
        "$(logprof report --section=locks,waits waits.log | grep -o 'option [a-z]*' | sort -u)" "option waits"
}

check_findings() {
    play tasks waits
    is "blocking on a task is found, but not in Main" "$(found sync-over-async '[.method, .line]')" "[[\"Waits:Convert ()\",$(line_of convert)]]"
    play queue waits
    is "the queue is found, but not the idle consumers" "$(found wait-queue 'select(.remark | not) | [.method, .line]')" "[[\"Waits:Query ()\",$(line_of query)]]"

    play stuck "${EMULATOR:+waits}"
    is "there is one deadlock" "$(found deadlock '.method | test("Waits:(Left|Right) ")')" '[true]'
    like "it names one side" "$(found deadlock .text)" 'left (which )?waits in Waits:Left \(Waits.cs:[0-9]+\) for Knife, held by right'
    like "and the other" "$(found deadlock .text)" 'right (which )?waits in Waits:Right \(Waits.cs:[0-9]+\) for Fork, held by left'
    is "only a wait that it does not explain is stuck" "$(found stuck-wait .method)" '["Waits:Patient ()"]'
    like "that names its holder" "$(found stuck-wait .text)" 'The holder was hog, at Waits:Hog .* in Thread.Sleep'
    is "each open wait has its holder" "$(query '[.open[] | select(.lock) | .thread + " " + .lock.holder] | sort | join(", ")')" \
        "behind left, left right, patient hog, right left"
}

check_waits() {
    check_kinds
    check_holders
    [ "${dotnet_major:-10}" -ge 10 ] && ! is_quick_emulation || return 0
    check_with_calls_and_rotation
    check_findings
}

# .NET tells which lock a thread waits for from version 8 on.
check_runtime() {
    if [ "$runtime" = dotnet ] && ((dotnet_major < 8)); then check_kinds; else check_waits; fi
}
on_each_runtime check_runtime

done_testing
