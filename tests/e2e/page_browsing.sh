#!/usr/bin/env bash
# Finding one's way in the HTML page: its address in Chromium and Firefox, and its search, choice of rows, widths and focus in Chromium.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
[ -z "$EMULATOR" ] || skip_all "the browser would see nothing new"
need_mono
need_tool node
need_tool chromium
[ -d "$SOURCE_DIR/node_modules/puppeteer-core" ] || skip_all "npm ci has not been run"

# Without precompiled code, hundreds of methods are compiled.
checked mono -O=-aot --profile=logprof:output=phases.log,nodefaults,gc,jit,alloc "$programs/Phases.exe" > /dev/null
checked mono --profile=logprof:output=leak.log,nodefaults,gc,alloc,heapshot "$programs/EventLeak.exe" > /dev/null
logprof export -o phases.html phases.log 2> /dev/null
logprof export -o leak.html leak.log 2> /dev/null
logprof diff -o diff.html phases.log phases.log 2> /dev/null

# browse SCRIPT ARGUMENT...: `seen` then reads what it printed.
browse() {
    HOME=$scratch checked node "$SOURCE_DIR/tests/consumers/$1.mjs" "${@:2}" > seen.json
    is "nothing goes wrong" "$(seen .faults)" "[]"
}

seen() {
    jq -rc "$1" seen.json
}

# check_history PAGE STEPS: the number of actions there. Typing a word is one.
check_history() {
    is "$1: each action changes the page" "$(seen ".$1.steps | map(.) | unique | length")" $(($2 + 1))
    is "$1: Back undoes one action at a time" "$(seen ".$1 | [.steps as \$steps | .back | to_entries[] | select(.value == \$steps[.key])] | length")" "$2"
    is "$1: Forward repeats each" "$(seen ".$1 | [.steps as \$steps | .forward | to_entries[] | select(.value == \$steps[.key])] | length")" "$2"
    is "$1: reloading keeps the page" "$(seen ".$1.reloaded")" "$(seen ".$1.steps | map(.) | last")"
    is "$1: a link shows the same" "$(seen ".$1.linked | map(.)")" "$(seen ".$1.steps | [.zoom, (map(.) | last)]")"
}

check_address() {
    browse address "$label" phases.html diff.html
    check_history report 10
    check_history diff 3
    is "a link has the view, kind and inversion" "$(seen .report.linked.zoom.pressed)" '["Flame graph","Allocated objects","Invert"]'
    like "a link has the zoom" "$(seen '.report.linked.zoom.zoom | join(" ")')" '^All[0-9]+ Late200$'
    is "a link has the search" "$(seen .report.linked.zoom.search)" late
    like "a link has the range" "$(seen .report.linked.zoom.range)" '^[0-9,]+ ms – [0-9,]+ ms'
    like "a link has the thread" "$(seen .report.linked.zoom.thread)" '^second '
    is "an address that makes no sense opens the overview" "$(seen .nonsense)" "$(seen .report.steps.start)"
    is "an address can be typed" "$(seen .typed.chosen)" "Phases:MakeEarly ()"
}

label=chromium
check_address
label=firefox
if type -P firefox-esr > /dev/null; then check_address; else skip "the address" "firefox-esr is not installed"; fi

label=
PAUSE_AT=$(pause_between_phases phases.log) browse browsing phases leak diff

label=search
is "Enter, Shift+Enter and a button step through the matches" "$(seen '.phases.steps | join(", ")')" \
    "1 of 2: Phases:MakeLate (), 2 of 2: Phases:MakeEarly (), 1 of 2: Phases:MakeLate (), 2 of 2: Phases:MakeEarly (), 1 of 2: Phases:MakeLate ()"
like "it counts all matches" "$(seen .phases.wholeMatches)" '^300 \([0-9.]+%\) in matches$'
is "it counts within the zoom" "$(seen .phases.zoomedMatches)" "100 (100.0% of the zoom) in matches"
is "it says that the zoom has no match" "$(seen .phases.outsideZoom)" "No match within the zoom"
at_least "some names are not shown as a part of their full name" "$(seen '.phases.shownNames | length')" 10
is "it finds each as it is shown" "$(seen '.phases.shownNames | map(select(.isFound | not).shown)')" "[]"

label="Find in the flame graph"
like "it counts the 6000 objects of the class" "$(seen .leak.found.matches)" '^144 kB \([0-9.]+%\) in Page$'
like "the text of its name also matches what its constructor allocates" "$(seen .leak.substring)" '^[0-9.]+ MB '
is "it marks one frame" "$(seen '.leak.found.marked | length')" 1
like "it selects that frame" "$(seen .leak.found.status)" '^Page: 144 kB '
is "the frame can be seen" "$(seen .leak.found.isInSight)" true
like "the frame stays selected when the graph is inverted" "$(seen .leak.inverted)" '^Page: 144 kB '

label="the chosen row"
is "a search that hides it shows the details of a listed row" "$(seen .phases.hidden)" '{"listed":["Phases:MakeEarly ()"],"details":"Phases:MakeEarly ()"}'
is "a search without a match shows no details" "$(seen .phases.noDetails)" "[]"
is "it is back after the search" "$(seen .phases.afterSearch)" "Phases:MakeLate ()"
is "a thread that lacks it shows the details of its own row" "$(seen .phases.otherThread.details)" "Phases:MakeEarly ()"
is "it survives changes of thread, kind and ranking" "$(seen .phases.afterFilters)" '{"name":"Phases:MakeLate ()","isInSight":true}'
at_least "one is beyond the rows that a table starts with" "$(seen .phases.far.place)" 201
is "that one is scrolled into view" "$(seen .phases.farChosen)" "$(seen '{name: .phases.far.name, isInSight: true}')"
is "it survives a change of heap shot" "$(seen .leak.otherShot)" '{"name":"Page","isInSight":true}'
is "Heap says nothing of a class that a search hides" "$(seen '.leak.heapCards | map(select(test("Page")))')" "[]"
is "Heap explains it again after the search" "$(seen '.leak.heapCardsAfter[0]')" "What keeps Page alive"

label=overview
is "a range has only its own classes" "$(seen '.phases.rangeCard | map(select(test("^(Early|Late)"))[:4])')" '["Late"]'
between "a range counts only the threads that lived in it" "$(seen '.phases.rangeTiles.Range | scan("(\\d+) threads")[0]')" \
    3 $(($(seen '.phases.tiles.Ran | scan("(\\d+) threads")[0]') - 1))
like "with a range, findings say that they are of the whole run" "$(seen .phases.rangeFindings)" 'the whole run'
like "with a thread, pauses say that they are of the whole process" "$(seen '.phases.threadTiles["GC pauses"]')" 'of the whole process$'

label="from 640 to 1280 pixels"
is "no view scrolls sideways" "$(seen '[.leak.sizes[], .diff.sizes[] | select(.overflow > 0)]')" "[]"
is "all views but the flame graph list names" "$(seen '[.leak.sizes[], .diff.sizes[] | select(.names == 0).view] | unique')" '["Flame graph"]'
is "each name has 180 pixels or more" "$(seen '[.leak.sizes[], .diff.sizes[] | select(.narrowest < 180)]')" "[]"

label=focus
at_least "each view has controls" "$(seen '[.leak.focus[], .diff.focus[] | .count] | min')" 10
is "no control drops it, and neither does Back" "$(seen '[.leak.focus[], .diff.focus[] | .dropping[]]')" "[]"
is "a key that inverts the flame graph leaves it there" "$(seen .leak.focusAfterKey)" 1

done_testing
