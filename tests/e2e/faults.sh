#!/usr/bin/env bash
# Outputs that fail, and hosts that fork or close descriptors. The emitter offers an exact number of events.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_part recorder
decode_quickly
provide emitter "$BUILD_DIR/tests/helpers/emitter"

spans=100000
offered=$((2 * spans + 2))

# decoded_events LOG: how many events it has.
decoded_events() {
    logprof dump "$1" 2> /dev/null | grep -vc ' gap$'
}

# has_all_events DESCRIPTION LOG COUNT
has_all_events() {
    load "$2"
    is "$1: the log has all $3 events" "$(decoded_events "$2")" "$3"
    is "$1: none is reported lost" "$(query .lost_events)" 0
}

# survives DESCRIPTION MESSAGE_REGEX: for the emitter's run in $status, $out and $err.
survives() {
    exits_saying "$1" 42 "^logprof: cannot write to .*$2"
    says_one_line "$1"
    is "$1: the host runs to its end" "${out##*$'\n'}" finished
}

# counts_its_loss DESCRIPTION LOG PROBLEM_REGEX [OFFERED]
counts_its_loss() {
    load "$2"
    at_least "$1: events are reported lost" "$(query .lost_events)" 1
    is "$1: the events offered are those decoded plus those lost" "$(query ".lost_events + $(decoded_events "$2")")" "${4:-$offered}"
    like "$1: the report gives the reason" "$(query .problems)" "$3"
}

is_waiting_or_gone() {
    grep -q waiting said || has_ended "$1"
}

# interrupt ACTION OPTIONS STEP...: runs the emitter, and does ACTION when it comes to the step `wait`.
interrupt() {
    rm -f go said
    mkfifo go
    emitter "nodefaults,$2" "${@:3}" <> go > said 2> complaints &
    local pid=$!
    await is_waiting_or_gone $pid
    eval "$1"
    echo > go
    reap $pid
    status=$? out=$(cat said) err=$(cat complaints)
}

# is_larger FILE BYTES
is_larger() {
    [ "$(stat -c %s "$1")" -gt "$2" ]
}

run emitter nodefaults,output=whole.log $spans
exits "without a fault" 42
has_all_events "without a fault" whole.log $offered
is "without a fault, one file is left" "$(echo whole.log*)" whole.log

run prlimit --fsize=100000 emitter nodefaults,output=limited.log $spans
survives "a size limit" "File too large"
counts_its_loss "a size limit" limited.log "limit on file size"
between "a size limit: the log is readable up to there" "$(query '[.spans[].count] | add')" 10000 $spans
head -c 500 /dev/zero > full-already
run bash -c 'prlimit --fsize=500 emitter nodefaults,output=tiny.log 10 2>> full-already | cat; exit "${PIPESTATUS[0]}"'
exits_printing "a limit that standard error has reached too" 42 finished

mkdir small
on_small_disk() {
    unshare -rm sh -c 'mount -t tmpfs -o "size=$0" none small && { "$@"; status=$?; cp small/*.log* .; exit $status; }' "${disk_size:-200k}" "$@"
}
if on_small_disk true 2> /dev/null; then
    out=$(on_small_disk emitter nodefaults,output=small/full.log $spans 2> complaints)
    status=$? err=$(cat complaints)
    survives "a full disk" "its disk is nearly full"
    counts_its_loss "a full disk" full.log "the disk was full"
    is "a full disk: one file is left" "$(echo full.log*)" full.log

    # What is left here is too little for a large chunk, but would take small ones.
    disk_size=48k on_small_disk emitter nodefaults,output=small/still.log $spans pause pause pause 10 > /dev/null 2>&1
    counts_its_loss "a disk that stays full" still.log "the disk was full" $((offered + 20))

    on_small_disk sh -c 'head -c 155000 /dev/zero > small/filler; exec "$@"' sh \
        emitter nodefaults,output=small/pieces.log,rotate=4k 2000 pause 2000 pause 2000 pause 2000 pause 2000 > /dev/null 2>&1
    load pieces.log pieces.log.*
    is "pieces on a full disk: the report's exit status is 3" "$load_status" 3
    is "pieces on a full disk: none is empty" "$(find . -name '*pieces.log*' -empty)" ""
    between "pieces on a full disk: every event is decoded or counted as lost" "$(query '2 * ([.spans[].count] | add) + .lost_events')" 19999 20040

    # The disk fills once the thread has a large buffer in the tail file, which then holds all that follows.
    : > said
    disk_size=80m on_small_disk sh -c '{
        until grep -q waiting said; do sleep 0.02; done
        cat /dev/zero > small/filler 2> /dev/null
        echo
        until grep -qE "No space|nearly full" said; do sleep 0.02; done
        echo
    } | "$@" >> said 2>&1' sh emitter nodefaults,output=small/late.log 5000 wait 5000 wait 10 kill 2> /dev/null
    load late.log
    is "a kill on a full disk: the tail file has every later span" "$(query '[.spans[].count] | add')" 10010
    like "a kill on a full disk: the report says what was recovered" "$(query .problems)" "disk was full.*[0-9]+ later events were recovered"
else
    skip "a full disk" "this user cannot mount a small one"
fi

run emitter "nodefaults,output=|head -c 5000 > head.log" $((10 * spans))
survives "a closed pipe" "Broken pipe"
like "a closed pipe: its reader has a log that is cut short" "$(logprof check head.log)" "cut short.*loses up to the last 100 ms"

mkfifo resume
interrupt "echo > resume" "output=|read _ < resume; cat > stalled.log" $((6 * spans)) wait 1000
survives "a stalled pipe" "no data for 3 s"
counts_its_loss "a stalled pipe" stalled.log "dropped" $((12 * spans + 2002))

# These readers take under 64 KiB in 3 s, and then the rest. Their logs are checked further down.
if [ -z "$EMULATOR" ]; then
    slowly='dd bs=4096 count=5 status=none; for _ in 1 2 3 4; do sleep 0.9; dd bs=4096 count=1 status=none; done; cat'
    emitter "nodefaults,output=|($slowly) > slow-command.log" $spans > /dev/null 2> slow.err &
    { emitter nodefaults,output=#3 $spans 3>&1 > /dev/null 2>> slow.err | sh -c "$slowly" > slow-pipe.log; } &
fi

interrupt "rm deleted.log" output=deleted.log 1000 wait $spans
survives "a deleted log" "it was deleted"
is "a deleted log: no file is left" "$(echo deleted.log*)" "deleted.log*"

for size in 0 50000; do
    interrupt "await is_larger cut.log 60000; sleep 0.6; truncate -s $size cut.log" output=cut.log $((spans / 2)) wait $((spans / 2))
    survives "truncated to $size" "it was truncated"
    counts_its_loss "truncated to $size" cut.log "truncated while it was written"
    rm cut.log
done

interrupt 'await is_larger live.log 60000; logprof check live.log > live.out; live_status=$?; emitter nodefaults,output=live.log 5 > /dev/null' \
    output=live.log $spans wait
is "a log that is being written: check exits with 3" "${live_status:-}" 3
like "a log that is being written: check says that its process runs" "$(cat live.out)" "process [0-9]+ is still running"
like "a log that is being written: check reads its events" "$(cat live.out)" "incomplete, [0-9,]{6,} events"
has_all_events "the first of two processes with one output" live.log $offered
has_all_events "the second of two processes with one output" live.log.[0-9]* 12

chmod 644 whole.log
for step in fork raw-fork close crowd; do
    if [ $step = raw-fork ] && [ "$EMULATOR" ]; then
        skip $step "QEMU does not clear pages in a child"
        continue
    fi
    steps=($((spans / 2)) "$step" $((spans / 2)))
    [ $step != close ] || mapfile -t steps < <(for _ in {1..10}; do printf '%s\n' $((spans / 10)) close; done)
    [ $step != crowd ] || steps=(crowd "$spans")
    run prlimit --nofile=2048 emitter nodefaults,output=whole.log "${steps[@]}"
    exits_printing "$step" 42 finished
    says_nothing "$step"
    has_all_events "$step" whole.log $offered
    is "$step: one file is left" "$(echo whole.log*)" whole.log
done
is "the host's own file is untouched" "$(stat -c %s own-file)" 0
is "a replaced log is its owner's alone" "$(stat -c %a whole.log)" 600

if [ -z "$EMULATOR" ]; then
    wait
    is "a slow reader is not taken for a stalled one" "$(cat slow.err)" ""
    has_all_events "a slow command" slow-command.log $offered
    has_all_events "a slow pipe" slow-pipe.log $offered

    interrupt 'sleep 0.6; logprof check closed.log > live.out' output=closed.log 5 close wait 5000 kill 2> /dev/null
    like "a host that closes every descriptor is still running" "$(cat live.out)" "process [0-9]+ is still running"
    has_all_events "a kill after the host closed every descriptor" closed.log 10012

    { run emitter nodefaults,output=orphan.log 5 orphan kill; } <> go
    like "a killed process whose child lives on is reported as killed" "$(logprof check orphan.log)" "killed or crashed. Its last events were recovered"
    echo > go

    mkfifo shared.fifo
    cat shared.fifo > fifo.log &
    interrupt "emitter nodefaults,output=shared.fifo 5 > /dev/null" output=shared.fifo 10 wait
    wait
    has_all_events "the first of two processes with one FIFO" fifo.log 22
    has_all_events "the second of two processes with one FIFO" shared.fifo.[0-9]* 12
    interrupt "emitter nodefaults,output=#7 5 > /dev/null 2> second.err" output=#7 10 wait 7> shared.log
    run logprof check shared.log
    exits "checking the log of two processes with one descriptor" 0
    has_all_events "the first of two processes with one descriptor" shared.log 22
    like "the second of two processes with one descriptor keeps out" "$(cat second.err)" "^logprof: cannot open #7: another process is writing"

    interrupt "await test -e moved.log.piece-000001; mv moved.log aside.log
        emitter nodefaults,output=moved.log,rotate=1M 5 > /dev/null; echo moved.log* > beside" output=moved.log,rotate=64k 40000 wait
    like "a log that was moved keeps its name from a second process" "$(cat beside)" "moved.log.[0-9]+ "
    like "a log that was moved keeps its pieces" "$(cat beside)" " moved.log.piece-000001 "
    like "a log that was moved keeps its tail file" "$(cat beside)" "moved.log.tail$"

    interrupt "await is_larger short.log 150000" output=short.log $spans wait kill 2> /dev/null
    cp short.log whole-short.log
    truncate -s 50000 short.log
    like "a log that was cut after a kill is not whole" "$(logprof check short.log)" "later events are missing: the file is not whole, as more"
    mv whole-short.log short.log
    truncate -s 4096 short.log.tail
    like "a tail file that was cut is not whole" "$(logprof check short.log)" "tail file had only some"
fi

echo precious > kept.log.tail
run emitter nodefaults,output=kept.log 5
is "a file that only has a tail file's name is left alone" "$(cat kept.log.tail)" precious
has_all_events "beside such a file" kept.log 12

run emitter nodefaults,output=early.log 3 kill
exits "a kill at once" 137
has_all_events "a kill at once" early.log 8

done_testing
