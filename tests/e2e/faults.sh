#!/usr/bin/env bash
# Outputs that fail, and hosts that fork or close descriptors. The emitter offers an exact number of events.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_part recorder
decode_quickly
provide emitter "$BUILD_DIR/tests/helpers/emitter"

spans=100000
offered=$((2 * spans + 2))

# The events that the log has, and those that it reports lost.
accounts() {
    load "$1"
    echo "$(logprof dump "$1" 2> /dev/null | grep -vc ' gap$') $(query .lost_events)"
}

# survives DESCRIPTION PATTERN: for the emitter's run in $status, $out and $err.
survives() {
    like "$1: the host is unharmed, and one line tells" "$status ${out##*$'\n'} $(wc -l <<< "$err") $err" "^42 finished 1 logprof: cannot write to .*$2"
}

# accounted DESCRIPTION LOG PATTERN [OFFERED]
accounted() {
    local decoded lost
    read -r decoded lost <<< "$(accounts "$2")"
    like "$1: offered equals decoded plus lost" "$((decoded + lost)) $((lost > 0)) $(query .problems)" "^${4:-$offered} 1 .*$3"
}

# interrupt ACTION OPTIONS STEP...: does ACTION when the emitter waits.
interrupt() {
    rm -f go said
    mkfifo go
    emitter "nodefaults,$2" "${@:3}" <> go > said 2> complaints &
    local pid=$!
    until grep -q waiting said 2> /dev/null || ! kill -0 $pid; do sleep 0.02; done
    eval "$1"
    echo > go
    reap $pid
    status=$? out=$(cat said) err=$(cat complaints)
}

await_size() {
    until [ "$(stat -c %s "$1")" -gt "$2" ]; do sleep 0.02; done
}

run emitter nodefaults,output=whole.log $spans
is "without a fault" "$status $(accounts whole.log) $(echo whole.log*)" "42 $offered 0 whole.log"

run prlimit --fsize=100000 emitter nodefaults,output=limited.log $spans
survives "a size limit" "File too large"
accounted "a size limit" limited.log "limit on file size"
between "and it is readable up to there" "$(query '[.spans[].count] | add')" 10000 $spans
head -c 500 /dev/zero > full-already
run bash -c 'prlimit --fsize=500 emitter nodefaults,output=tiny.log 10 2>> full-already | cat; echo "${PIPESTATUS[0]}"'
is "a limit that standard error has reached too" "$out" $'finished\n42'

mkdir small
on_small_disk() {
    unshare -rm sh -c 'mount -t tmpfs -o "size=$0" none small && { "$@"; status=$?; cp small/*.log* .; exit $status; }' "${disk_size:-200k}" "$@"
}
if on_small_disk true 2> /dev/null; then
    out=$(on_small_disk emitter nodefaults,output=small/full.log $spans 2> complaints)
    status=$? err=$(cat complaints)
    survives "a full disk" "its disk is nearly full"
    accounted "a full disk" full.log "the disk was full"
    is "and one file is left" "$(echo full.log*)" full.log

    # What is left here is too little for a large chunk, but would take small ones.
    disk_size=48k on_small_disk emitter nodefaults,output=small/still.log $spans pause pause pause 10 > /dev/null 2>&1
    accounted "a disk that stays full is not said to have room again" still.log "the disk was full" $((offered + 20))

    on_small_disk sh -c 'head -c 155000 /dev/zero > small/filler; exec "$@"' sh \
        emitter nodefaults,output=small/pieces.log,rotate=4k 2000 pause 2000 pause 2000 pause 2000 pause 2000 > /dev/null 2>&1
    load pieces.log pieces.log.*
    is "a full disk leaves no empty piece" "$? [$(find . -name '*pieces.log*' -empty)]" "3 []"
    between "and all is counted, with what is restated" "$(query '2 * ([.spans[].count] | add) + .lost_events')" 19999 20040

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
    like "it is read after the failure" "$(query '"\([.spans[].count] | add) \(.problems)"')" \
        "^10010 .*disk was full.*[0-9]+ later events were recovered"
else
    skip "a full disk" "this user cannot mount a small one"
fi

run emitter "nodefaults,output=|head -c 5000 > head.log" $((10 * spans))
survives "a closed pipe" "Broken pipe"
like "its reader has a log that is cut short" "$(logprof check head.log)" "cut short.*loses up to the last 100 ms"

mkfifo resume
interrupt "echo > resume" "output=|read _ < resume; cat > stalled.log" $((6 * spans)) wait 1000
survives "a stalled pipe" "no data for 3 s"
accounted "a stalled pipe" stalled.log "dropped" $((12 * spans + 2002))

# Under 64 KiB in 3 s, and then fast.
if [ -z "$EMULATOR" ]; then
    slowly='dd bs=4096 count=5 status=none; for _ in 1 2 3 4; do sleep 0.9; dd bs=4096 count=1 status=none; done; cat'
    emitter "nodefaults,output=|($slowly) > slow-command.log" $spans > /dev/null 2> slow.err &
    { emitter nodefaults,output=#3 $spans 3>&1 > /dev/null 2>> slow.err | sh -c "$slowly" > slow-pipe.log; } &
fi

interrupt "rm deleted.log" output=deleted.log 1000 wait $spans
survives "a deleted log" "it was deleted"
is "leaves nothing" "$(echo deleted.log*)" "deleted.log*"

for size in 0 50000; do
    interrupt "await_size cut.log 60000; sleep 0.6; truncate -s $size cut.log" output=cut.log $((spans / 2)) wait $((spans / 2))
    survives "truncated to $size" "it was truncated"
    accounted "truncated to $size" cut.log "truncated while it was written"
    rm cut.log
done

interrupt 'await_size live.log 60000; logprof check live.log > live.out; echo $? >> live.out; emitter nodefaults,output=live.log 5 > /dev/null' \
    output=live.log $spans wait
like "a log that is being written can be read" "$(cat live.out)" "process [0-9]+ is still running.*incomplete, [0-9,]{6,} events.*3$"
is "a second process writes beside it" "$(accounts live.log), $(accounts live.log.[0-9]*)" "$offered 0, 12 0"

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
    is "$step: the log is whole" "$status [$out] [$err] $(accounts whole.log) $(echo whole.log*)" "42 [finished] [] $offered 0 whole.log"
done
is "the host's own file is untouched" "$(stat -c %s own-file)" 0
is "a replaced log is its owner's alone" "$(stat -c %a whole.log)" 600

if [ -z "$EMULATOR" ]; then
    wait
    is "a slow reader is no stalled one" "$(cat slow.err) $(accounts slow-command.log) $(accounts slow-pipe.log)" " $offered 0 $offered 0"

    interrupt 'sleep 0.6; logprof check closed.log > live.out' output=closed.log 5 close wait 5000 kill 2> /dev/null
    like "a host that closes every descriptor is still running" "$(cat live.out)" "process [0-9]+ is still running"
    is "and a kill then loses nothing" "$(accounts closed.log)" "10012 0"

    { run emitter nodefaults,output=orphan.log 5 orphan kill; } <> go
    like "its child does not pass for a killed process" "$(logprof check orphan.log)" "killed or crashed. Its last events were recovered"
    echo > go

    mkfifo shared.fifo
    cat shared.fifo > fifo.log &
    interrupt "emitter nodefaults,output=shared.fifo 5 > /dev/null" output=shared.fifo 10 wait
    wait
    is "a second process writes beside a FIFO" "$(accounts fifo.log), $(accounts shared.fifo.[0-9]*)" "22 0, 12 0"
    interrupt "emitter nodefaults,output=#7 5 > /dev/null 2> second.err" output=#7 10 wait 7> shared.log
    like "and keeps out of a descriptor" "$(logprof check shared.log > /dev/null; echo $?) $(accounts shared.log) $(cat second.err)" \
        "^0 22 0 logprof: cannot open #7: another process is writing"

    interrupt "until [ -e moved.log.piece-000001 ]; do sleep 0.02; done; mv moved.log aside.log
        emitter nodefaults,output=moved.log,rotate=1M 5 > /dev/null; echo moved.log* > beside" output=moved.log,rotate=64k 40000 wait
    like "a log that was moved keeps its name, pieces and tail" "$(cat beside)" "moved.log.[0-9]+ moved.log.piece-000001 .*moved.log.tail$"

    interrupt "await_size short.log 150000" output=short.log $spans wait kill 2> /dev/null
    cp short.log whole-short.log
    truncate -s 50000 short.log
    like "a log that was cut after a kill is not whole" "$(logprof check short.log)" "later events are missing: the file is not whole, as more"
    mv whole-short.log short.log
    truncate -s 4096 short.log.tail
    like "nor is a tail file" "$(logprof check short.log)" "tail file had only some"
fi

echo precious > kept.log.tail
run emitter nodefaults,output=kept.log 5
is "a file that is no tail is left alone" "$(cat kept.log.tail) $(accounts kept.log)" "precious 12 0"

run emitter nodefaults,output=early.log 3 kill
is "a kill at once loses nothing" "$status $(accounts early.log)" "137 8 0"

done_testing
