#!/usr/bin/env bash
# The log's volume when it is frozen or nearly full, and a tail file that is truncated, damaged or gone.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly
provide emitter "$BUILD_DIR/tests/helpers/emitter"

# start COMMAND...: in the background. It reads the FIFO go, and writes the files said and complaints.
start() {
    rm -f go
    mkfifo go
    : > said
    "$@" <> go > said 2> complaints &
    pid=$!
}

# has_said REGEX COUNT: whether at least so many lines of the program's output match.
has_said() {
    [ "$(grep -c "$1" said)" -ge "$2" ]
}

# go_on COUNT: lets the emitter run until it waits for the COUNTth time.
go_on() {
    echo > go
    await has_said waiting "$1"
}

finish() {
    echo > go
    reap $pid
    status=$? err=$(cat complaints)
}

# events_accounted_for LOG: twice the whole spans of the log, plus the events that it reports lost.
events_accounted_for() {
    load "$1"
    query '2 * ([.spans[].count] | add) + .lost_events'
}

has_spans() {
    load "$1"
    [ "$(query '[.spans[].count] | add')" -ge "$2" ]
}

# A mount of its own, which ends with the test however that ends.
volume=$scratch/volume
mkdir "$volume"
unmount() {
    fsfreeze -u "$volume" 2> /dev/null
    umount -l "$volume" 2> /dev/null
}
trap 'unmount; rm -rf "$scratch"' EXIT

check_frozen_runtime() {
    choose Service
    start profiled "output=$volume/service.log,alloc" "${program[@]}"
    await has_said '^[0-9]' 1
    fsfreeze -f "$volume"
    printf 'churn 3000000\nkeep 7\n' > go
    await has_said "done" 2
    is "the program works on while the volume is frozen" "$(grep -c "done" said)" 2
    fsfreeze -u "$volume"
    kill -TERM $pid
    reap $pid
    load "$volume/service.log"
    is "no event is lost" "$(query .lost_events)" 0
    has_objects Small 3000000
    has_objects Session 7
}

if [ -z "$EMULATOR" ] && truncate -s 200M "$scratch/image" && mkfs.ext4 -q "$scratch/image" 2> /dev/null &&
    mount -o loop "$scratch/image" "$volume" 2> /dev/null && fsfreeze -f "$volume" && fsfreeze -u "$volume"; then
    on_mono_and_newest_dotnet check_frozen_runtime

    start emitter "nodefaults,output=$volume/frozen.log" wait 8000000 wait 1000
    await has_said waiting 1
    fsfreeze -f "$volume"
    go_on 2
    is "more than memory may hold is dropped, not waited for" "$(grep -c waiting said)" 2
    is "there is no message while the volume is frozen" "$(cat complaints)" ""
    fsfreeze -u "$volume"
    finish
    between "what was dropped is counted" "$(events_accounted_for "$volume/frozen.log")" 16001998 16002002
    at_least "events are reported lost" "$(query .lost_events)" 1
    exits_saying "after the thaw" 42 "^logprof: .*its disk took no data for too long"
    unmount
else
    skip "a frozen volume" "it needs root, a loop device, and no emulator"
fi

if mount -t tmpfs -o size=4m none "$volume" 2> /dev/null; then
    for options in "" ,rotate=1h; do
        label="a disk that fills${options:+, with pieces}"
        head -c 3500000 /dev/zero > "$volume/filler"
        start emitter "nodefaults,output=$volume/full.log$options" 200000 wait 1000 pause pause wait 777 wait
        await has_said waiting 1
        await grep -q "nearly full" complaints
        go_on 2
        between "a tenth of the disk is left free" "$(df -k --output=avail "$volume" | tail -n 1)" 400 680
        rm "$volume/filler"
        await sh -c 'logprof check "$0" | grep -q "recording resumed"' "$volume/full.log"
        load "$volume/full.log"
        before=$(query '[.spans[].count] | add')
        go_on 3
        finish
        between "every event is decoded or counted as lost" "$(events_accounted_for "$volume/full.log")" 403552 403560
        exits "the host" 42
        is "recording resumes" "$(query "([.spans[].count] | add) - $before")" 777
        is "the log reaches the exit" "$(query '.logs[0].ended_by')" exit
        like "the report tells of the gap alone" "$(query .problems)" '^\["[^"]*: [0-9]+ events were lost while the disk was nearly full; [^"]*"\]$'
        rm "$volume"/full.log*
    done
    label=
    unmount
else
    skip "a disk that fills" "this user cannot mount a small one"
fi

check_truncated_sizes() {
    local size label
    for size in 0 5000; do
        label="a tail file truncated to $size"
        start emitter nodefaults,output=cut.log 20000 wait 20000 pause wait 777
        await has_said waiting 1
        await has_spans cut.log 20000
        truncate -s $size cut.log.tail
        go_on 2
        await sh -c 'logprof dump cut.log | grep -c " process " | grep -qx 2'
        finish
        exits_saying "the host" 42 "^logprof: cannot write to cut.log: its tail file was truncated[^:]*$"
        between "every event is decoded or counted as lost" "$(events_accounted_for cut.log)" 81552 81560
        between "recording goes on" "$(query '[.spans[].count] | add')" 20777 40777
        is "no tail file is left" "$(echo cut.log*)" cut.log
    done
}

check_truncation() {
    choose Service
    start profiled output=busy.log,alloc "${program[@]}"
    printf 'churn 1000\nchurn 5000000\nkeep 7\n' > go
    await has_said "done" 1
    : > busy.log.tail
    await has_said "done" 3
    await grep -q truncated complaints
    kill -TERM $pid
    reap $pid
    status=$?
    load busy.log
    exits "a program whose tail file is truncated, and which then gets SIGTERM" 143
    is "the program does all its work" "$(grep -c "done" said)" 3
    is "the log has no other problem" "$(query '[.problems[] | select(test("as the tail file was truncated") | not)]')" "[]"
}

if [ -z "$EMULATOR" ]; then
    check_truncated_sizes
    on_mono_and_newest_dotnet check_truncation
else
    skip "a truncated tail file" "QEMU gives the handler for SIGBUS a wrong address"
fi

start emitter nodefaults,output=flipped.log wait 300 kill
await has_said waiting 1
memory=$(readlink flipped.log.tail)
is "a tail file is a link to memory" "$(stat -f -c %T "$memory")" tmpfs
is "that memory is its owner's alone" "$(stat -c %a "$memory")" 600
finish
# A start spends little time on the tail files of ended processes, so it may take several.
is_swept() {
    run emitter nodefaults,output=other.log 1
    [ ! -e "$memory" ]
}
await is_swept
is "a later start puts the tail file beside its log" "$(stat -c %F flipped.log.tail)" "regular file"
is "there it is its owner's alone" "$(stat -c %a flipped.log.tail)" 600
succeeds "its memory is freed" test ! -e "$memory"

counts='[(.spans | map([.name, .count]) | sort), .lost_events]'
mv flipped.log.tail sound.tail
cp sound.tail flipped.log.tail
load flipped.log
is "the tail file has all events" "$(query '[.spans[].count] | add')" 300
expected=$(query "$counts")
mapfile -t places < <(od -An -v -tu1 -w1 sound.tail | awk '$1 != 0 || NR % 4096 < 80 { print NR - 1, $1 }')
RANDOM=15
unnoticed=
for ((round = 0; round < $([ "$EMULATOR" ] && echo 20 || echo 200); round++)); do
    read -r at byte <<< "${places[RANDOM % ${#places[@]}]}"
    cp sound.tail flipped.log.tail
    printf -v flipped '\\x%02x' $((byte ^ 1 << RANDOM % 8))
    printf %b "$flipped" | dd of=flipped.log.tail bs=1 seek="$at" conv=notrunc status=none
    load flipped.log
    [ "$(query "if (.problems | any(test(\"were recovered\"))) then $counts else $expected end")" = "$expected" ] || unnoticed+=" $at"
done
is "no flipped bit in the tail file changes a count unnoticed" "$unnoticed" ""

start emitter nodefaults,output=gone.log 500 wait 1 kill
await has_spans gone.log 500
rm "$(readlink gone.log.tail)"
finish
like "where its memory is gone, the log says how far it is behind" "$(logprof check gone.log)" "up to the last 100 ms, as the tail file .* leads to memory that is gone"

done_testing
