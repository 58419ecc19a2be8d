#!/usr/bin/env bash
# The page's source view, who allocated a class, the order of a diff, and files that were cut, used in Chromium by tests/consumers/details.mjs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
[ -z "$EMULATOR" ] || skip_all "page.sh compares an emulated decoder's pages with the native one's"
need_mono
need_tool node
need_tool chromium
[ -d "$SOURCE_DIR/node_modules/playwright-core" ] || skip_all "npm ci has not been run"
original=$SOURCE_DIR/tests/programs/SourceLines.cs

# record LOG OPTIONS PROGRAM [ARGUMENT...]
record() {
    checked mono "--profile=logprof:output=$1.log,$2" "${@:3}" > /dev/null
}

# page NAME EXPORT_ARGUMENT...
page() {
    logprof export -o "$1.html" "${@:2}" 2> "$1.err"
}

# visit NAME PAGE [STEP...]: plans a visit. A step is a button's name, or KEY=VALUE.
visit() {
    jq -n --arg name "$1" --arg page "$2" '{($name): [$page, ($ARGS.positional[] | (capture("(?<key>\\w+)=(?<value>.*)")
        | {(.key): (.value | tonumber? // .)}) // .)]}' --args "${@:3}" >> visits.json
}

# seen NAME JQ_FILTER
seen() {
    jq -rc --arg name "$1" ".[\$name] | $2" seen.json
}

marked() {
    grep -n "// $1\$" "$original" | cut -d : -f 1
}

mkdir -p mdb/src
cp "$original" mdb/src
checked "$MCS" -optimize+ -debug -out:mdb/SourceLines.exe mdb/src/SourceLines.cs
record mdb sample=1000,alloc,heapshot mdb/SourceLines.exe &
record untracked nodefaults,alloc-sample=256,heapshot mdb/SourceLines.exe &
record unallocated nodefaults,heapshot mdb/SourceLines.exe &
record slow sample=1000 "$programs/Regression.exe" 20
record fast sample=1000 "$programs/Regression.exe" 2
builds=(mdb)
if has_dotnet; then
    builds+=(pdb)
    mkdir pdb
    cp "$original" pdb
    (cd pdb && compile_for_dotnet SourceLines.cs -optimize+ -debug:portable)
    logprof record -o pdb.log -e sample=1000 -- dotnet pdb/SourceLines.dll &> /dev/null
else
    skip "source by a portable PDB's checksum" "there is no .NET SDK"
fi
wait

spin=(Methods "CPU time" "row=SourceLines:Spin (uint)")
for build in "${builds[@]}"; do
    page "$build" --with-source "$build.log"
    load "$build.log"
    before_second=$(query '((.threads[] | select(.name == "second").start_ns) - 3e8) / .logs[0].duration_ns')
    visit "$build spin" "$build" "${spin[@]}"
    visit "$build main" same "row=SourceLines:Main ()"
    visit "$build recursion" same Exceptions "row=SourceLines:Descend (int)"
    visit "$build fail" same "row=SourceLines:Fail ()"
    visit "$build thread" same thread=second
    visit "$build range" same "thread=All threads" "from=$before_second"
done
page shared mdb.log
visit shared shared "${spin[@]}"
cp "$(HOME=$PWD XDG_CACHE_HOME='' BROWSER=true logprof open mdb.log 2> /dev/null)" opened.html
visit opened opened "${spin[@]}"

# What becomes of the file after the build.
file=mdb/src/SourceLines.cs
mkdir -p "$scratch/checkout"
mv mdb/src "$scratch/checkout"
page missing --with-source mdb.log
page moved --with-source --source="$scratch/checkout" mdb.log
mkdir mdb/src
sed 's/x ^= x << 5;/& \/\/ SECRET/' "$original" > $file
page changed --with-source mdb.log
{ printf '\xef\xbb\xbf'; sed 's/$/\r/' "$original"; } > $file
page windows --with-source mdb.log
rm $file
mkfifo $file
page fifo --with-source mdb.log
cp "$original" passwords
ln -sf "$PWD/passwords" $file
page linked --with-source mdb.log
for name in missing moved changed windows fifo linked; do
    visit $name $name "${spin[@]}"
done

# Files that are compiled in other encodings, and one whose symbols name a file that is no source, with its right checksum.
mkdir coded
encodings=(Crlf Mark Latin Wide)
class_text() {
    printf 'static class %s {\n\tpublic static object Make() {\n\t\treturn new int[1]; // café\n\t}\n}\n' "$1"
}
class_text Crlf | sed 's/$/\r/' > coded/Crlf.cs
{ printf '\xef\xbb\xbf'; class_text Mark; } > coded/Mark.cs
class_text Latin | iconv -t ISO-8859-1 > coded/Latin.cs
class_text Wide | iconv -t UTF-16 > coded/Wide.cs
class_text Other | sed s/café/SECRET/ > coded/token
echo 'class App { static void Main() { Crlf.Make(); Mark.Make(); Latin.Make(); Wide.Make(); Other.Make(); } }' > coded/App.cs
checked "$MCS" -debug -out:coded/App.exe coded/*.cs coded/token
record coded nodefaults,alloc,jit -O=-inline coded/App.exe
page coded --with-source coded.log
visit Other coded Methods "row=Other:Make ()"
for class in "${encodings[@]}"; do
    visit "$class" same "row=$class:Make ()"
done

# Two builds between which the file changed.
mkdir rebuilt
rm $file
{ echo; cat "$original"; } > $file
checked "$MCS" -optimize+ -debug -out:rebuilt/SourceLines.exe $file
record rebuilt sample=1000 rebuilt/SourceLines.exe
page builds --with-source mdb.log rebuilt.log
visit builds builds "${spin[@]}"

# 60 threads throw 50 times each, 20 ms apart, beneath 100 lines. That is too many rows to keep by time.
{
    echo 'using System; using System.Threading; class Chain {'
    for step in {1..99}; do echo "static void Step$step() { Step$((step + 1))(); }"; done
    echo 'static void Step100() { try { throw new Exception(); } catch (Exception) { } }'
    echo 'static void Work() { for (int i = 0; i < 50; i++) { Step1(); Thread.Sleep(20); } }'
    echo 'static void Main() { for (int i = 0; i < 60; i++) new Thread(Work).Start(); } }'
} > Chain.cs
checked "$MCS" -debug Chain.cs
record chain nodefaults,exception,maxframes=128 -O=-inline Chain.exe
page chain chain.log
visit chain chain Methods from=0.1 "row=Chain:Step50 ()"

page untracked untracked.log
page unallocated unallocated.log
for name in untracked unallocated mdb; do
    visit "heap $name" $name Heap row=Item
done
visit allocator same allocator=SourceLines:Hold

logprof diff --kind=cpu -o diff.html slow.log fast.log 2> /dev/null
visit diff diff Methods
visit "diff reversed" same "Self change"

# Cuts in the style, the script and the data, and on each side of where each of them ends.
size=$(stat -c %s shared.html)
mapfile -t cuts < <(
    seq 600 $((size / 4)) $((size - 100))
    grep -boE '</(style|script)>|<script id="data"' shared.html | sed '$d' | awk -F : '{ print $1 + 3; print $1 + length($2) }'
    echo $(($(grep -b '^<script id="data"' shared.html | cut -d : -f 1) + 42)) $((size - 30)) $((size - 31)) | tr ' ' '\n'
)
for at in "${cuts[@]}"; do
    head -c "$at" shared.html > "cut$at.html"
    visit "cut $at" "cut$at"
done
sed -E '/^<script id="data"/s/^(.{500}).{4}/\1/' shared.html > holed.html
visit holed holed
head -c $(($(stat -c %s mdb.log) - 200)) mdb.log > cut.log
page cut-log cut.log
visit cut-log cut-log Methods

jq -s add visits.json | HOME=$scratch checked node "$SOURCE_DIR/tests/consumers/details.mjs" > seen.json
is "no console message, error, dialog or request" "$(jq -c .faults seen.json)" "[]"

# shellcheck disable=SC2016 # the variables are jq's
heaviest='def ns: split(" ") as [$figure, $unit] | ($figure | tonumber) * {ns: 1, "µs": 1e3, ms: 1e6, s: 1e9}[$unit];
    .lines | map(select(.total != "")) | max_by(.total | ns).number'
weights='.lines | map(select(.total != "") | "\(.number): \(.self) / \(.total)") | join(", ")'
code='.lines[].code'

# method_text NAME: from its heading to its closing brace.
method_text() {
    sed -n "/static [a-z]* $1(/,/^    }/s/^    //p" "$original"
}

for label in "${builds[@]}"; do
    is "a method has its source" "$(seen "$label spin" "$code")" "$(method_text Spin)"
    is "the hot line has the most CPU time" "$(seen "$label spin" "$heaviest")" "$(marked hot)"
    is "the line of a call has its callee's time" "$(seen "$label main" "$heaviest")" "$(marked spins)"
    is "markup in the source stays text" "$(seen "$label fail" "$code")" "$(method_text Fail)"
    is "none of it becomes an element" "$(seen "$label fail" .images)" 0
    is "each line has its throws" "$(seen "$label fail" "$weights")" "$(marked many): 90 / 90, $(marked few): 30 / 30, $(marked calls):  / 15"
    for scope in thread range; do
        is "lines follow the $scope" "$(seen "$label $scope" "$weights")" "$(marked many): 60 / 60, $(marked few): 20 / 20, $(marked calls):  / 10"
    done
    is "a line that recurs counts once" "$(seen "$label recursion" "$weights")" "$(marked each): 10 / 10, $(marked recurs):  / 9"
    is "the rest of the file stays out of the page" "$(page_data "$label.html" | grep -c SECRET)" 0
done

label=
is "a page has no source unless it is asked for" "$(page_data shared.html | grep -c 1664525)" 0
is "without source, lines still have their weights" "$(seen shared "$heaviest")" "$(marked hot)"
like "the page says how to get the source" "$(seen shared .remarks)" 'logprof open.*--with-source'
is "the page of open has the source" "$(seen opened "$code")" "$(method_text Spin)"
is "--source finds a file that has moved" "$(seen moved "$code")" "$(method_text Spin)"
is "a checkout may change the line endings and add a byte order mark" "$(seen windows "$code")" "$(method_text Spin)"

# is_not_shown PAGE REMARK_REGEX
is_not_shown() {
    local label="a $1 file"
    like "the page says why it is not shown" "$(seen "$1" .remarks)" "/$file $2"
    is "its text is not in the page" "$(page_data "$1.html" | grep -c 1664525)" 0
    is "its lines still have their weights" "$(seen "$1" "$heaviest")" "$(marked hot)"
}
is_not_shown missing 'was not found.*--source=DIR'
is_not_shown changed 'has changed since the program was built.*--source=DIR'
is_not_shown fifo 'cannot be read'
is_not_shown linked 'is not shown, as it is not named like a source file'
like "export says that it found no source" "$(cat missing.err)" 'the page has no source.*--source=DIR'
for class in "${encodings[@]}"; do
    is "the file $class.cs is decoded" "$(seen "$class" "$code")" $'public static object Make() {\n    return new int[1]; // café\n}'
done
like "symbols cannot name a file that is no source" "$(seen Other .remarks)" '/token is not shown'
is "that file is not in the page" "$(page_data coded.html | grep -c SECRET)" 0

like "logs of two builds do not show either's source" "$(seen builds .remarks)" 'differs between the builds'
is "beyond the limit on rows, a line has the weight of the whole run" "$(seen chain '.lines | map([.number, .total])')" '[[51,"3,000"]]'
like "the page says that the range does not apply to it" "$(seen chain .remarks)" 'figures are of the whole run'

is "Heap says who allocated the live objects" "$(seen "heap mdb" .allocators)" '["SourceLines:Keep: 40 objects","SourceLines:Hold: 20 objects"]'
is "an allocator leads to its method" "$(seen allocator .chosen)" "SourceLines:Hold ()"
like "with sampled allocations, Heap has all of the class" "$(seen "heap untracked" '.allocators[0]')" '^SourceLines:Drop: '
like "it says that those are not only the live ones" "$(seen "heap untracked" .remarks)" 'an estimate.*not only the live objects'
like "without allocations, Heap says how to record them" "$(seen "heap unallocated" .remarks)" 'record with alloc too'

# Each row becomes r for a real change, n for noise or 0 for no change.
tiers='.rows | map(.[0] | if startswith("~") then "n" elif startswith("0") then "0" else "r" end) | add'
like "in a diff, noise comes after the real changes" "$(seen diff "$tiers")" '^r+n+0*$'
like "that is so in the reversed order too" "$(seen "diff reversed" "$tiers")" '^r+n+0*$'
like "the largest change leads, though it is a decrease" "$(seen diff '.rows[0] | join(" ")')" '^−.* Regression:Parse \(int\)$'
like "in a diff's text, noise comes after the real changes" \
    "$(logprof diff --kind=cpu --top=all slow.log fast.log | awk '/^ +[-+][0-9]/ { printf $2 ~ /~$/ ? "n" : "r" }')" '^r+n+$'

for name in "${cuts[@]/#/cut }" holed; do
    like "$name: the page says that its file is damaged" "$(seen "$name" .alert)" '^This file is damaged.*logprof export'
done
is "a whole page does not" "$(seen shared .alert)" ""
like "the page of a cut log says so" "$(seen cut-log .alert)" 'cut\.log.*cut off or damaged'
is "the page of a cut log still has its views" "$(seen cut-log .hasViews)" true

done_testing
