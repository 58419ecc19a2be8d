#!/usr/bin/env bash
# With the default options, a log tells how long the program waited for a CPU, and how long its cgroup throttled it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
need_mono
need_tool taskset
[ -z "$EMULATOR" ] || skip_all "the emulator's own work would be counted"
read -r _ _ turns < /proc/self/schedstat
((${turns:-0} > 0)) || skip_all "this kernel does not count waits for a CPU"
cpu=$(taskset -cp $$ | grep -oE '[0-9]+$')

load "$SOURCE_DIR/tests/golden/v1-roots-x86_64.logprof"
is "a released log has no figures" "$(query .cpu_pressure)" "[]"

start_rival() {
    taskset -c "$cpu" timeout 120 sh -c 'while :; do :; done' &
    rival=$!
}

stop_rival() {
    kill "$rival"
    reap "$rival"
}

pressure() {
    query ".cpu_pressure[0] | $1"
}

# Most of its threads end between two readings. While none spins, any of the runtime's threads may wait.
check_waits() {
    local ran waited
    choose CpuWaiters
    start_rival
    run profiled output=waits.log taskset -c "$cpu" "${program[@]}" 6 250 < /dev/null
    stop_rival
    load waits.log
    exits "the program" 0
    read -r ran waited <<< "$out"
    local rest=$(($(pressure .elapsed_ns) - ran - waited))
    between "the waits are those that the program measured" "$(pressure .waited_ns)" $((waited * 7 / 10)) $((waited * 11 / 10 + 3 * rest))
    between "so is the CPU time" "$(pressure .cpu_ns)" "$ran" $((ran + rest))
    is "it has one CPU" "$(pressure .cpu_count)" 1
    like "the summary tells of the waits" "$(logprof report --section=summary "$log")" "Lacked a CPU .* ready to run on 1 CPU"
    between "two ranges of time add up to the whole" \
        "$(for range in 0-0.7 0.7-1000; do logprof report --json --time=$range "$log"; done |
            jq -s "(map(.cpu_pressure[0].waited_ns) | add) / $(pressure .waited_ns)")" 0.999 1.001
}
on_mono_and_newest_dotnet check_waits

# threads_of PID recorder|program: their folders in /proc.
threads_of() {
    grep "$([ "$2" = recorder ] && echo -l || echo -L)" ^logprof "/proc/$1/task/"*/comm | sed 's|/comm$||'
}

waits_of() {
    threads_of "$@" | sed 's|$|/schedstat|' | xargs cat | awk '{ sum += $2 } END { printf "%.0f\n", sum }'
}

recorder_has_waited() {
    (($(waits_of "$1" recorder) > 3000000000))
}

# The program sleeps, while the recorder's threads have the lowest priority on a CPU that is taken.
label="an idle program"
mkfifo input
profiled output=idle.log,sample,sample-real=1000 mono "$programs/CpuWaiters.exe" 0 0 < input > ready &
pid=$!
exec 3> input
await test -s ready
start_rival 3>&-
for thread in $(threads_of $pid recorder); do
    if ! grep -qE 'keeper|writer' "$thread/comm"; then
        taskset -cp "$cpu" "${thread##*/}" && renice -n 19 -p "${thread##*/}"
    fi > /dev/null
done
sleep 3
await recorder_has_waited $pid
waited=$(waits_of $pid program)
stop_rival
exec 3>&-
reap $pid
load idle.log
between "the recorder's waits are not the program's" "$(pressure .waited_ns)" 0 $((waited + 1500000000))
like "idle seconds have no event of their own" "$(logprof dump idle.log | grep cpu_pressure)" "idle_ns=[1-9]"
between "they count as elapsed" "$(pressure .elapsed_ns)" 3e9 "$(query '.logs[0].duration_ns')"
is "the summary is silent while it sleeps" "$(logprof report --section=summary \
    --time="$(query '.logs[0].duration_ns / 1e7 | floor | "\((. - 160) / 100)-\((. - 150) / 100)"')" idle.log | grep -c Lacked)" 0

# Makes a cgroup below the test's own, with a twentieth of a CPU.
make_cgroup() {
    local version_1 version_2
    version_1=$(sed -nE 's/^[0-9]+:([a-z]+,)*cpu(,[a-z]+)*://p' /proc/self/cgroup)
    version_2=$(sed -n 's/^0:://p' /proc/self/cgroup)
    cgroup=/sys/fs/cgroup${version_1:+/cpu}${version_1:-$version_2}/logprof-test-$$
    mkdir "$cgroup" || return
    if [ -e "$cgroup/cpu.max" ]; then
        echo 1000 20000 > "$cgroup/cpu.max"
    else
        [ -e "$cgroup/cpu.cfs_quota_us" ] && echo 20000 > "$cgroup/cpu.cfs_period_us" && echo 1000 > "$cgroup/cpu.cfs_quota_us"
    fi || { rmdir "$cgroup"; return 1; }
} 2> /dev/null

# The kernel's figures also cover the time before the recorder starts.
label="a cgroup's quota"
if make_cgroup; then
    run profiled output=quota.log sh -c 'echo $$ > "$0/cgroup.procs" && exec "$@"' "$cgroup" "$MONO" "$programs/CpuWaiters.exe" 1 1500 < /dev/null
    read -r periods throttled ns < <(awk '{ of[$1] = $2 }
        END { printf "%d %d %.0f\n", of["nr_periods"], of["nr_throttled"], of["throttled_time"] + 1000 * of["throttled_usec"] }' "$cgroup/cpu.stat")
    await rmdir "$cgroup"
    load quota.log
    exits "the program" 0
    is "the quota is stated" "$(pressure .quota_cpus)" 0.05
    between "the periods are the kernel's" "$(pressure .periods)" $((periods / 2)) "$periods"
    between "so are the throttled ones" "$(pressure .throttled_periods)" $((throttled / 2 + 1)) "$throttled"
    between "so is their time" "$(pressure .throttled_ns)" $((ns / 2 + 1)) "$ns"
    like "the summary tells of it" "$(logprof report --section=summary "$log")" "Throttled .* quota of 0.05 CPUs"
else
    skip "throttling" "no cgroup with a CPU quota can be made here"
fi

label="without /proc"
if unshare -rm mount -t tmpfs none /proc 2> /dev/null; then
    run unshare -rm sh -c 'mount -t tmpfs none /proc && exec "$0" --profile=logprof:output=blind.log demo' "$BUILD_DIR/logprof-stub"
    load blind.log
    exits "the program" 0
    log_is_whole "the recording"
    is "no waits and no quota are stated" "$(pressure keys)" '["cpu_count","elapsed_ns","pid"]'
else
    skip "a sandbox" "it needs a user namespace"
fi

done_testing
