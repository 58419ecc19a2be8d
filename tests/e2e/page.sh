#!/usr/bin/env bash
# The HTML page, used in Chromium by tests/consumers/page.mjs. Its figures must be those of the programs and of `report --json`.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
golden=$SOURCE_DIR/tests/golden

# The browser would see nothing new, if the page's data is the same.
if [ -n "$EMULATOR" ]; then
    [ -n "${NATIVE_LOGPROF:-}" ] || skip_all "there is no native logprof to compare with"
    # data DECODER LOG: the JSON inside the page that it exports.
    data() {
        checked "$1" export --format=html --sysroot=. "$2" | page_json
    }
    for name in roots-x86_64 stub-s390x; do
        data logprof "$golden/v1-$name.logprof" > emulated.json
        data "$NATIVE_LOGPROF" "$golden/v1-$name.logprof" > native.json
        is "$name: the page has the log" "$(jq '.run.logs | length' emulated.json)" 1
        same_file "$name: the page has the native decoder's data" emulated.json native.json
    done
    done_testing
    exit
fi

need_mono
need_tool node
need_tool chromium
[ -d "$SOURCE_DIR/node_modules/playwright-core" ] || skip_all "npm ci has not been run"

# record LOG OPTIONS PROGRAM [ARGUMENT...]
record() {
    checked mono "--profile=logprof:output=$1.log,$2" "${@:3}" > /dev/null
}
record before alloc,sample=1000 "$programs/Regression.exe" 100 &
record phases nodefaults,gc,jit,alloc,calls,callspec=program "$programs/Phases.exe"
record leak nodefaults,heapshot "$programs/EventLeak.exe"
record recursion nodefaults,calls,callspec=program "$BUILD_DIR/tests/workloads/calls.exe" 15
record ailing gc "$programs/Ailments.exe" 0 hot convoy storm
record crowded nodefaults,alloc "$programs/ManyStacks.exe" strings
record after alloc,sample=1000 "$programs/Regression.exe" 120
wait
for part in BILLING LEDGER DB JSON; do
    checked "$MCS" -target:library -define:LIBRARY -define:$part -out:$part.dll "$SOURCE_DIR/tests/programs/Owners.cs"
done
record compiler alloc,sample=1000 "$MCS_EXE" -debug -r:{BILLING,LEDGER,DB,JSON}.dll -out:Shop.exe "$SOURCE_DIR/tests/programs/Owners.cs"
record owners nodefaults,exception Shop.exe
name=$'</script><!--<img src=x onerror=alert(1)>\'"a;b\nc\e[31m é世\u202e\xff!'
shown=$'</script><!--<img src=x onerror=alert(1)>\'"a;b\\x0ac\\x1b[31m é世\\u202e\ufffd!'
"$BUILD_DIR/tests/helpers/namer" nodefaults,alloc,calls,output=names.log "$name" 3
"$BUILD_DIR/tests/helpers/namer" nodefaults,alloc,calls,output=namesFound.log $'<img src=x onerror=alert(1)>\e[31m\u202e' 15000000
"$BUILD_DIR/tests/helpers/namer" nodefaults,output=bare.log plain 0

for page in phases leak recursion owners compiler crowded names bare ailing; do
    logprof export --with-arguments -o $page.html $page.log 2> /dev/null
done
# The plain rows of --json have all native frames.
logprof export --native -o after.html after.log 2> /dev/null
logprof export --format=html "$golden/v1-deadlock-x86_64.logprof" > deadlock.html 2> /dev/null
logprof export --kind=alloc-count --thread=second --name=MakeLate -o filtered.html phases.log 2> /dev/null
logprof export --program='method*' -o namesFound.html namesFound.log 2> /dev/null
logprof diff -o diff.html before.log after.log 2> /dev/null
logprof diff -o namesDiff.html names.log names.log
PAUSE_AT=$(pause_between_phases phases.log) HOME=$scratch checked node "$SOURCE_DIR/tests/consumers/page.mjs" \
    phases leak recursion owners compiler crowded after deadlock filtered bare names namesFound ailing namesDiff diff > seen.json

# seen JQ_FILTER: applies it to what the browser saw on the page $label.
seen() {
    jq -rc ".$label | $1" seen.json
}

# Figures as the page spells them.
# shellcheck disable=SC2016 # the variables are jq's
spelling='
    def count: tostring | gsub("(?<digit>\\d)(?=(\\d{3})+$)"; "\(.digit),");
    def fixed($places): . * pow(10; $places) | round | tostring | if $places > 0 then "\(.[:-$places]).\(.[-$places:])" else . end;
    def scaled($units): [., 0] | until(.[0] < 999.5 or .[1] == 3; [.[0] / 1000, .[1] + 1]) | .[1] as $unit | .[0]
        | "\(fixed(if $unit == 0 or . >= 99.95 then 0 elif . >= 9.995 then 1 else 2 end)) \($units[$unit])";
    def time: scaled(["ns", "µs", "ms", "s"]);
    def bytes: scaled(["B", "kB", "MB", "GB"]);
    def allocated: .allocations | "\(map(.bytes) | add | bytes), \(map(.count) | add | count) objects";
    def objects: .allocations | map(.count) | add | count;
    def calls: [.calls[] | [(.self_ns, .total_ns | time), (.calls | count)]] | sort;
    def culprits($list; figures): [.program[$list][] | [.source_method, figures]] | sort;'
# reported JQ_FILTER: like query, with the definitions above.
reported() {
    query "$spelling $1"
}

# The range that the page shows, as --time takes it.
shown_range() {
    seen "$1" | sed 's/[, ✕]//g; s/–/-/'
}

is "no console message, error, dialog or request" "$(jq -c .faults seen.json)" "[]"

label=phases
load phases.log
is "the overview has the allocations" "$(seen '.tiles["Allocated bytes"]')" "$(reported allocated)"
is "the overview has the pauses" "$(seen '.tiles["GC pauses"]')" "$(reported '"\(.gc_summary.paused_ns | time), \(.gc | length) collections"')"
is "the overview tells of no loss" "$(seen .alerts)" "[]"
is "the flame graph has every object" "$(seen .root)" "All: $(reported objects) (100.0%)"
like "pointing at a frame shows its figures" "$(seen .tooltip)" '^Phases:MakeLate \(\) 200 \('
like "a click zooms" "$(seen .zoomed)" '^Phases:MakeLate \(\): 200 \('
is "the zoomed frame has the full width" "$(seen .zoomedWidth)" 1
is "the zoomed frame keeps what is beneath it" "$(seen '.zoomedFrames[-2:]')" '["Phases:MakeLate","Late"]'
is "zooming hides the other frames" "$(seen '.zoomedFrames | index("Early")')" null
like "a search sums its matches" "$(seen .matches)" '^100 \(.*%\) in matches$'
is "a search marks its matches" "$(seen .marked)" '["Phases:MakeEarly"]'
is "a search says when it finds nothing" "$(seen .noMatches)" "No match"
like "inverted, a class has all its callers" "$(seen .inverted)" '^Late: 201 '
like "an arrow key leads to the largest caller" "$(seen .firstCaller)" '^Phases:MakeLate \(\): 200 '
is "the timeline has a lane for pauses" "$(seen '.lanes["GC pauses"]')" "$(reported '.gc_summary.paused_ns | time')"
is "the timeline has a lane for the JIT" "$(seen '.lanes["JIT time"]')" "$(reported '.jit | map(.compile_ns) | add | time')"
is "the timeline has a lane for the heap" "$(seen '.lanes["Heap size"]')" "up to $(reported '.gc | map(.heap_bytes) | max | bytes')"
is "the timeline has a lane for each thread" "$(seen '["first", "second"] - (.lanes | keys)')" "[]"
is "the method table has the report's figures" "$(seen '.calls | map(.[:3]) | sort')" "$(reported calls)"
is "the method table is sorted by self time" "$(seen '.calls[0][3]')" "$(query '.calls | max_by(.self_ns).method')"
is "a click sorts by a column" "$(seen '.byCalls | map(.[2])')" "$(reported '.calls | map(.calls) | sort | reverse | map(count)')"
is "a second click reverses the order" "$(seen '.byCallsReversed | map(.[2])')" "$(reported '.calls | map(.calls) | sort | map(count)')"
pause_time=$(reported "$(of_method calls 'Slow:Pause ()' total_ns) | time")
is "a row leads to its callees" "$(seen '.callees[]')" "Slow:Pause (): $pause_time"
is "a row leads to its callers" "$(seen '.callers[]')" "Slow:.cctor (): $pause_time"
is "keys search and choose a row" "$(seen .keyedRow)" "Phases:MakeEarly ()"
is "the dark theme has another background" "$(seen '.backgrounds | .[0] != .[1]')" true
is "switching back restores the light one" "$(seen '.backgrounds | .[0] == .[2]')" true

load phases.log --thread=first
is "choosing a thread leaves its objects" "$(seen .threadRoot)" "All: $(reported objects) (100.0%)"
is "choosing a thread leaves its frames" "$(seen '.threadFrames | map(select(. == "Early" or . == "Late"))')" '["Early"]'
load phases.log "--time=$(shown_range .range)"
is "dragging narrows the flame graph" "$(seen .rangeRoot)" "All: $(reported objects) (100.0%)"
is "dragging leaves the classes of the second phase" "$(seen '.rangeClasses | map(select(.[1] == "Early" or .[1] == "Late"))')" '[["201","Late"]]'
is "dragging cuts calls at the edges of the range" "$(seen '.rangeCalls | map(.[:3]) | sort')" "$(reported calls)"
load phases.log "--time=$(shown_range .keyedRange)"
is "keys select a range too" "$(seen '.keyedTiles["Call time"] | split(",")[0]')" "$(reported '.calls | map(.self_ns) | add | time')"
is "a range has its part of the pauses" "$(seen '.keyedTiles["GC pauses"] | split(",")[0]')" "$(reported '.gc_summary.paused_ns | time')"

label=recursion
load recursion.log
is "a recursive method counts once in its total" "$(seen '.methods | map(.[:3]) | sort')" "$(reported calls)"
is "the program's methods have the report's times and calls" "$(seen '.program | map([.name, .self, .total, .count]) | sort')" \
    "$(reported 'culprits("calls"; (.self_ns, .total_ns | time), (.calls | count))')"

label=owners
is "the overview ranks by the program's methods, and a library answers for what it resumes" "$(seen '.card | sort | join(", ")')" \
    "Shop.Orders:Export (): 13, Shop.Orders:Load (): 11, Shop.Orders:Main (string[]): 36, Shop.Orders:Visit (): 23, [DB]: 36"
is "a row of the overview leads to its details" "$(seen .chosen)" "Shop.Orders:Export ()"
is "the details have what it was doing" "$(seen '.doing[]')" "Vendor.Json.Api:Fail (int): 13"
# line_of TEXT [FILE]: the line of that program, or else of Owners.cs, that has it.
line_of() {
    local file=${2:-Owners.cs}
    echo "$file:$(grep -nF "$1" "$SOURCE_DIR/tests/programs/$file" | cut -d: -f1)"
}
# doing METHOD
doing() {
    seen ".program[] | select(.name | startswith(\"Shop.Orders:$1 \")).doing"
}
is "a row has its line, and what it was doing" "$(doing Load)" "$(line_of 'Fail(11)'), InvalidOperationException, in Api:Fail"
is "a row for the program's own code has no callee" "$(doing Visit)" "$(line_of 'new FormatException'), FormatException"
like "a line whose weight is another method's of the program is not the heaviest" "$(doing Main)" "^$(line_of 'Fail(19)'),"
is "a class leads to the program's methods" "$(seen '.ofClass | sort | join(", ")')" \
    "Shop.Orders:Export (): 13, Shop.Orders:Load (): 11, Shop.Orders:Main (string[]): 36, [DB]: 36"
is "one click ranks by the innermost frame" "$(seen '.innermost[0] | [first, last]')" '["47","Vendor.Db.Api:Fail (int)"]'
is "a search finds a row by what it was doing" "$(seen '.byDoing[]')" "$(doing Visit)"
like "callers look past the plumbing that resumes an async method" "$(seen '.callersOfAsync[]')" '^System.Threading.Tasks.TaskCompletionSource.*SetResult \(bool\): 7$'

label=compiler
load compiler.log
weighed='map(select(.count != "0") | [.name, .self, .count]) | sort'
at_least "the compiler has many methods that allocate" "$(query '.program.allocations | length')" 300
is "their allocations are the report's" "$(seen '.["Allocated bytes"] | '"$weighed")" "$(reported 'culprits("allocations"; (.bytes | bytes), (.count | count))')"
is "their samples are the report's" "$(seen '.["CPU time"] | '"$weighed")" "$(reported 'culprits("samples"; (.self_ns | time), (.samples | count))')"
load compiler.log --managed
is "without native frames, they are those of --managed" "$(seen ".managed | $weighed")" "$(reported 'culprits("samples"; (.self_ns | time), (.samples | count))')"

label=leak
load leak.log
like "the overview names the leak" "$(seen .finding)" '^Live objects grew .* under static Theme.Changed'
is "every shot is there" "$(seen .shots)" "$(query '.heapshots | length')"
is "the growth starts at its root" "$(seen '.grown[0]')" "static Theme.Changed"
is "the growth ends at the class that grew" "$(seen '.grown[-1]')" "Byte[]"
is "a class has its live bytes and objects" "$(seen .kept)" "144 kB in 6,000 objects"
is "a class has the path that keeps it alive" "$(seen .path)" '["static Theme.Changed","Action.delegates","Delegate[]","Action.m_target","Page"]'
is "the last shot has the report's classes" "$(seen '.last | map([.[5, 3, 1]]) | sort')" "$(reported '.heapshots[-1].classes | map([.class, (.count | count), (.bytes | bytes)]) | sort')"
pages='[.heapshots[].classes[] | select(.class == "Page").count]'
is "an earlier shot has its own count" "$(seen '.second[] | select(.[4] == "Page")[2]')" "$(reported "$pages | .[1] | count")"
is "an earlier shot has its growth" "$(seen '.second[] | select(.[4] == "Page")[3]')" "+$(reported "$pages | .[1] - .[0] | count")"

label=crowded
load crowded.log
like "the page says that stacks were merged" "$(seen .notes)" 'under \[merged frames\]'
is "merging keeps the totals" "$(seen '.tiles["Allocated bytes"]')" "$(reported allocated)"
is "merging keeps the self figures" "$(seen '.methods[:2] | map(.[2:]) | sort')" '[["262,144","ManyStacks:Left (int)"],["262,144","string:Ctor (char,int)"]]'
is "merging keeps the program's frames, and what they were doing" "$(seen '.program[:2] | map("\(.name) \(.count) \(.doing)") | sort[]')" \
    "ManyStacks:Left (int) 262,144 $(line_of '= new Tip' ManyStacks.cs), Tip
ManyStacks:Right (int) 262,144 $(line_of 'new string' ManyStacks.cs), String, in string:CreateString"
between "the page stays small" "$(stat -c %s crowded.html)" 1e5 5e6

label=after
samples='[.samples[] | select(.self_ns > 0) | [(.self_ns, .total_ns | time)]] | sort'
load after.log
is "CPU samples are the report's" "$(seen '.withNative | map(select(.[2] != "0")[:2]) | sort')" "$(reported "$samples")"
load after.log --managed
is "without native frames, CPU samples are those of --managed" "$(seen '.managed | map(select(.[2] != "0")[:2]) | sort')" "$(reported "$samples")"

label=deadlock
like "the loss is shown" "$(seen .alert)" '^Some data is missing .*v1-deadlock'
is "both waits that never ended are findings" "$(seen '.findings | map(select(startswith("When the log ended"))) | length')" 2

label=ailing
load ailing.log
is "the findings are those of the report" "$(seen .findings)" "$(query '.findings | map(.text)')"
like "the convoy is among them" "$(seen .findings)" 'Ailments:Book [^"]* for a lock on Ledger'
is "they stay when a thread is chosen" "$(seen .ofThread)" "$(seen .findings)"
like "the page says so" "$(seen .scope)" 'of the whole run'
like "a finding leads to its method, in all threads" "$(seen .evidence)" 'Ailments:Book'

label=filtered
like "the findings are said to be of what the filters kept" "$(seen .scope)" 'what the filters kept'
like "the page opens on --kind" "$(seen .root)" '^All: 200 '
like "the page says that it is filtered" "$(seen .notes)" 'Filters were given'

label=bare
is "a log without stacks has a page" "$(seen .flame)" "Nothing of this kind was recorded here."

label=names
is "the flame graph shows them as text" "$(seen '.frames[1:][]')" "method $shown"$'\n'"class $shown"
is "a search finds them" "$(seen .matches)" "48 B (100.0%) in matches"
is "the overview shows them as text" "$(seen '.leaders[0]')" "class $shown: 48 B"
label=namesFound is "a finding shows them as text" "$(label=namesFound seen '[.methods[], .planted]')" \
    '["method <img src=x onerror=alert(1)>\\x1b[31m\\u202e",0]'
is "a table shows them as text" "$(seen '.table[0][2]')" "class $shown"
is "the list of callers shows them as text" "$(seen '.callers[0]')" "method $shown: 48 B"
is "the timeline shows them as text" "$(seen '.threads[0]')" "thread $shown"
like "the title shows them as text" "$(seen .title)" '<!--<img src=x onerror'
is "none becomes an element" "$(seen .planted)" 0
label=namesDiff
is "a difference shows names as text" "$(seen '.frames[1:][]')" "method $shown"$'\n'"class $shown"

label="diff"
logprof diff --json before.log after.log > "$scratch/report.json" 2> /dev/null
is "the whole change is that of --json" "$(seen '.whole | split(" (")[0]')" "$(reported '.kinds[0] | "\(.before | bytes) → \(.after | bytes): +\(.change | bytes)"')"
is "the planted regression has its figures" "$(seen .parse)" "Regression:Parse (int): 320 kB → 384 kB: +64.0 kB (+20.0%)"
like "the regression is red" "$(seen '.colours[:-1] | join(" ")')" '--more'
is "what did not change is grey" "$(seen '.colours[-1]')" 'var(--native)'
like "widths can be those of the first run" "$(seen .matchesBefore)" '^320 kB '
is "noise is that of --json" "$(seen '.render | split(" · ")[1]')" \
    "within the noise of ±$(reported '.kinds[] | select(.kind == "cpu") | '"$(of_method methods 'Regression:Render ()' total.noise)"' | time')"
is "the slower method leads" "$(seen '.methods[0][5]')" "Regression:Parse (int)"
is "a change within noise is marked" "$(seen '.methods[] | select(.[5] == "Regression:Render ()")[0][:1]')" "~"
is "the class that grew leads its table" "$(seen '.classes[0]')" '["+2,000","+20.0%","10,000","12,000","Token"]'

done_testing
