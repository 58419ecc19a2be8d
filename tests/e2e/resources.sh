#!/usr/bin/env bash
# What the module leaves to its host: system calls, pending signals, stack, descriptor 2 and time.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly
provide emitter "$BUILD_DIR/tests/helpers/emitter"

# systemd_calls GROUP: one a line, with those of the groups in it.
systemd_calls() {
    local name
    systemd-analyze syscall-filter "$1" | sed -n 's/^    \([^#]*\)$/\1/p' | while read -r name; do
        if [[ $name = @* ]]; then systemd_calls "$name"; else echo "$name"; fi
    done
}

# traced_calls COMMAND...: the names of the system calls that it makes.
traced_calls() {
    strace -f -qq -o trace "$@" > /dev/null 2>&1
    sed -nE 's/^[0-9]+ +([a-z_0-9]+)\(.*/\1/p' trace | sort -u
}

# shellcheck disable=SC2016 # the backquotes are Markdown's
sed -n '/^## System calls/,/^## /{/^|/p}' "$SOURCE_DIR/docs/safety.md" | cut -d '|' -f 3 | grep -o '`[a-z_0-9]*`' | tr -d '`' | sort -u > documented
succeeds "docs/safety.md lists system calls" test -s documented

can_confine=
if [ -z "$EMULATOR" ] && command -v systemd-analyze > /dev/null &&
    $CC "$SOURCE_DIR/tests/helpers/confine.c" -o "$scratch/bin/confine" -lseccomp 2> /dev/null; then
    mapfile -t allowed < <(systemd_calls @system-service | sort -u)
    can_confine=yes
    is "the documented system calls are all in @system-service" "$(grep -vxFf <(printf '%s\n' "${allowed[@]}") documented)" ""
else
    skip "system call filters" "they need systemd-analyze and libseccomp, and no emulator"
fi

if [ -z "$EMULATOR" ] && has_part mono && strace -o /dev/null true 2> /dev/null; then
    stub=("$BUILD_DIR/logprof-stub" demo)
    { traced_calls "${stub[@]}"; echo sched_yield; } > own # the stub yields only when it has to wait
    "$BUILD_DIR/tests/helpers/emitter" nodefaults,output=traced.log 1 kill 2> /dev/null # so that there is a tail file to settle
    for options in "" sample=2000,sample-real=2000,alloc,calls,control,lines,jitdump,rotate=4k,keep=2 'output=|cat>/dev/null'; do
        traced_calls "${stub[0]}" "--profile=logprof:output=traced.log,$options" demo > made
        [[ $options != *'|'* ]] || traced_calls sh -c 'trap "" HUP; cat > /dev/null' < /dev/null >> own
        succeeds "[$options] the trace has the module's system calls" grep -x timer_create made
        is "[$options] makes only the documented system calls" "$(grep -vxFf documented made | grep -vxFf own)" ""
    done
else
    skip "the list of system calls" "it needs strace, the stub runtime, and no emulator"
fi

check_filter() {
    local options
    choose Limits
    for options in "" sample-real,alloc,callspec=program,heapshot,control,rotate=4k; do
        rm -f confined.log*
        run profiled "output=confined.log,$options" confine "${allowed[@]}" -- "${program[@]}" threads 2
        logprof report --json --section=summary confined.log* > "$scratch/report.json"
        exits_printing "[$options] under @system-service" 0 "done"
        is "[$options] under @system-service: the log reaches the exit" "$(query '.logs[0].ended_by')" exit
        [ -n "$options" ] || is "[$options] under @system-service: the log is complete" "$(query .complete)" true
    done
}

# In a user namespace of its own, the limit is not shared with other tests.
check_signal_quota() {
    choose Limits
    TEST_TIMEOUT=60 run unshare -r prlimit --sigpending=150 profiled output=quota.log "${program[@]}" threads "$([ "$runtime" = mono ] && echo 100 || echo 200)"
    load quota.log
    exits_printing "with a low ulimit -i" 0 "done"
    between "timers take a quarter of that limit" "$(query '[.threads[] | select(.lacked_timer | not)] | length')" 20 50
}

# A process may have only some 65,000 mappings.
check_mappings() {
    local threads=1000
    [ -z "$EMULATOR" ] || threads=200
    choose Limits
    run profiled output=churn.log,sample,sample-real,alloc "${program[@]}" churn $threads
    between "threads that have ended leave no mappings behind" "$out" -1e9 $((threads / 4))
}

check_stack() {
    local options low=1000 high=20000 middle
    choose Limits
    if [ "$runtime" = mono ]; then
        may_crash run "${program[@]}" overflow plainly
        if [ "$out" != "caught 6, finally ran 6" ]; then
            skip "a stack overflow is caught" "this Mono does not catch one unprofiled"
            return
        fi
        for options in alloc alloc-sample alloc,control,paused alloc,heapshot; do
            run profiled "output=overflow.log,$options" "${program[@]}" overflow
            exits_printing "[$options] a program that catches stack overflows" 0 "caught 6, finally ran 6"
        done
        return
    fi
    if ((dotnet_major < 6)); then
        skip "a throw needs no more stack" "this .NET may hang when its stack overflows, even unprofiled"
        return
    fi
    while ((high - low > 10)); do
        middle=$(((low + high) / 2))
        may_crash run "${program[@]}" throw $middle
        if [ "$out" = caught ]; then low=$middle; else high=$middle; fi
    done
    # A frame has 32 bytes, and the depth that fits varies by some hundred from run to run.
    run profiled output=throw.log "${program[@]}" throw $((low - 50))
    load throw.log
    exits_printing "a throw with as little stack as suffices unprofiled" 0 caught
    is "that throw is counted" "$(row exceptions System.TimeoutException .count)" 2
}

has_no_log_open() {
    ! find "/proc/$1/fd" -lname '*daemon.log (deleted)' | grep -q .
}

check_descriptor_two() {
    choose Limits
    mkfifo go
    profiled output=daemon.log "${program[@]}" daemon <> go > said &
    await grep -q open said
    rm daemon.log
    await has_no_log_open $!
    await test ! -L daemon.log.tail
    echo > go
    wait $!
    is "a program that reuses descriptor 2 exits with 0" $? 0
    is "a file that has become descriptor 2 gets no message" "$(xargs < data.txt)" "first second"
}

# The second command sets the profiler up again, as a wrapper script would.
check_output_command() {
    local wrapper description
    choose Limits
    for wrapper in "" "profiled output=inner.log"; do
        printf '%s\n' 'echo started >> commands' '[ "$(wc -l < commands)" -lt 3 ] || exit' \
            "$wrapper ${program[*]@Q} threads 1 > /dev/null" 'cat > piped.log' > command.sh
        rm -f commands
        run profiled 'output=|sh command.sh' "${program[@]}" threads 1
        description="a command of output= that runs the runtime${wrapper:+ and asks for the profiler}"
        exits "$description" 0
        is "$description: it starts once" "$(cat commands)" started
        is "$description: it is not profiled" "$(compgen -G 'inner*')" ""
        succeeds "$description: it gets a whole log" logprof check piped.log
    done
}

# Waiting for the sampler at each of its 2000 methods would take minutes.
check_stuck_sampler() {
    choose DynamicChurn
    $CC -shared -fPIC -D_GNU_SOURCE "$SOURCE_DIR/tests/helpers/stuck_sampler.c" -o stuck_sampler.so
    TEST_TIMEOUT=60 run profiled output=churn.log,sample=1000 env LD_PRELOAD="$PWD/stuck_sampler.so" "${program[@]}"
    load churn.log
    exits_printing "a program that frees code while the sampler is stuck" 0 "verdicts 20000"
    succeeds "the sampler did get stuck" test -e stuck
    is "the log is not said to be complete" "$(query .complete)" false
}

[ -z "$can_confine" ] || on_each_runtime check_filter
if [ -z "$EMULATOR" ] && unshare -r true 2> /dev/null; then
    on_each_runtime check_signal_quota
else
    skip "a low ulimit -i" "it needs a user namespace, and no emulator"
fi
on_each_runtime check_mappings
on_each_runtime check_stack
on_each_runtime check_descriptor_two
if [ -z "$EMULATOR" ]; then
    on_mono_and_newest_dotnet check_stuck_sampler
else
    skip "a sampler that is stuck" "its library would be preloaded into the emulator"
fi
is_quick_emulation || on_each_runtime check_output_command

done_testing
