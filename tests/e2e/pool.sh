#!/usr/bin/env bash
# A thread pool whose threads are all blocked starves, and one whose threads all compute does not.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"

# fill MODE: sets $held_us, $size and $items to what the program says of its pool.
fill() {
    choose Kiosk
    checked profiled "output=$1.log,requests,waits" "${program[@]}" "$1" > "$1.out"
    read -r held_us size items < "$1.out"
    load "$1.log"
}

pools() {
    fill starve
    is "all threads are seen blocked" "$(query '.pool[0].blocked.most')" "$size"
    logprof export -o starve.json starve.log 2> /dev/null
    is "a trace has a counter of the blocked threads" \
        "$(jq '[.traceEvents[] | select(.ph == "C" and .name == "Thread pool: blocked") | .args.value] | max' starve.json)" "$size"
    between "the queue's length is the program's" "$(query '.pool[0].starvations[0].queued')" "$items" $((items + size))
    # All threads are blocked for at least a second, and a reading may be late at either end.
    between "the pool starves for as long as the program held it" "$(query '.pool[0].starved_ns / 1000')" 500000 $((held_us + 500000))
    is "the finding names the method that blocks the pool" \
        "$(query '.findings[] | select(.problem == "pool-starvation") | .method')" "Kiosk:Hog ()"
    like "the section tells of the starvation" "$(logprof report --section=pool starve.log)" "It starved for [0-9.]+ m?s"

    fill compute
    at_least "a pool that computes has a queue too" "$(query '.pool[0].queued.most')" "$items"
    is "but it does not starve" "$(query '.pool[0].starved_ns')" 0
}
on_mono_and_newest_dotnet pools

done_testing
