#!/usr/bin/env bash
# A program that ran without its symbol files gets its lines when the log is read.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
need_mono
provide image_host "$BUILD_DIR/tests/helpers/image_host"

spin='Located:Spin (uint)'
spin_start=$(marked 'starts Spin') make_start=$(marked 'starts Make') hot_line=$(marked hot)

# record FOLDER OPTIONS: runs that build elsewhere, with no symbol file, and leaves nothing but FOLDER.logprof.
record() {
    mkdir server
    cp "$1/Located.exe" server
    run mono "--profile=logprof:sample=1000,output=$1.logprof,$2" server/Located.exe
    is "the program runs" "$status $out" "0 done"
    rm -r server
}

spin_lines() {
    row samples "$spin" '(.file // "none" | sub(".*/"; "")), .line // "none", .lines[0].line // "none"'
}

identity_of() {
    logprof symbols "$1" | sed -n 's/^ *\(identity\|CodeView\) *\([^,]*\).*/\2/p'
}

# test_kind KIND FILE CHANGE OPTIONS HOT_LINE: the build in the folder KIND has its symbols in FILE.
test_kind() {
    label=$1
    build_located "$1" "$1"
    build_located "$1-rebuilt" "$1" "$3"
    record "$1" "$4"
    load "$1.logprof"
    is "there are no lines without symbols" "$(spin_lines)" "none none none"
    load "$1.logprof" --symbols="$1"
    is "--symbols gives them" "$(spin_lines)" "Located.cs $spin_start $5"

    load "$1.logprof" --symbols="$1-rebuilt"
    local wanted found
    wanted=$(identity_of "$1/$2") found=$(identity_of "$1-rebuilt/$2")
    is "a rebuild's symbols give none" "$(spin_lines) $(query .complete)" "none none none true"
    is "and are reported with both identities" "$(query '.symbol_mismatches[] | [.file, .file_identity, .image_identity]')" \
        "[\"$1-rebuilt/$2\",\"$found\",\"$wanted\"]"
}

# shown COMMAND [OPTION...]: its output for the first log, with the right symbols.
shown() {
    logprof "$@" --symbols=mdb mdb.logprof 2> /dev/null
}

test_outputs() {
    label=outputs
    local source=$PWD/mdb/Located.cs at_hot="Located:Spin \(uint\) at Located.cs:$hot_line" in_line=$'[^\n]*'
    local place='"\(.file):\(.line)"'
    local caller
    [ "$ARCH" = generic ] || caller=" <- Located:Main at Located.cs:$(marked 'calls Spin')"
    like "text" "$(shown report)" "%  at Located.cs:$hot_line${caller:-}"
    like "tree" "$(shown report --section=tree)" "Located:Spin$in_line \(starts at Located.cs:$spin_start\)"
    is "heap shots" "$(shown heap --json --why=Located.Thing | jq -r ".allocated_by[0].stacks[0].locations[0] | $place")" "$source:$make_start"
    like "diff" "$(shown diff --kind=cpu --top=all plain.logprof)" "Located:Spin \(uint\) \(starts at Located.cs:$spin_start\)"
    like "dump" "$(shown dump | grep -F "$spin" | sort -k 3,3)" " jit $in_line line=$spin_start.*$at_hot"
    like "folded" "$(shown export --format=folded --kind=cpu --lines)" ";$at_hot [0-9]+"
    like "folded allocations" "$(shown export --format=folded --kind=alloc-count --lines | grep Thing)" \
        "Located:Make \(\) at Located.cs:$make_start;Located.Thing 1$"
    like "speedscope" "$(shown export --format=speedscope --kind=cpu --lines | jq -r ".shared.frames[] | .name + $place")" \
        "Located:Spin$in_line/Located.cs:$hot_line"
    is "chrome, on the total alone" "$(shown export --format=chrome --kind=cpu --granularity=1us |
        jq -r ".traceEvents[] | select(.args.file and (.name | contains(\"$spin\"))).args | $place" | xargs)" "$source:$spin_start"
    is "the page" "$(shown export --format=html | sed -n 's/^<script id="data"[^>]*>\([^<]*\)<.*/\1/p' | base64 -d | gunzip |
        jq -r "[.. | objects | select(.name == \"$spin\" and .file) | $place] | unique[]")" "$source:$spin_start"
    like "a mismatch is said in text" "$(logprof report --symbols=mdb-rebuilt mdb.logprof)" "mdb-rebuilt/Located.exe.mdb is from another build"
    like "and beside an export" "$(logprof export --format=folded --symbols=mdb-rebuilt mdb.logprof 2>&1 > /dev/null)" "from another build"
    command -v go > /dev/null || { skip pprof "go is not installed"; return; }
    shown export -o lines.pb.gz
    like "pprof" "$(go tool pprof -symbolize=none -raw lines.pb.gz 2>&1)" "Located:Spin \(uint\) $source:$hot_line"
}

test_mdb() {
    # mcs makes the MVID from the image, so there a change of lines alone is the same build.
    test_kind mdb Located.exe.mdb 'class Added { }' lines,alloc,heapshot-on-shutdown "$hot_line"
    cp -r mdb plain
    record plain jit
    load plain.logprof --symbols=mdb
    is "without IL offsets, a method has its first line" "$(spin_lines)" "Located.cs $spin_start none"
    mkdir server
    cp mdb/Located.exe.mdb server
    load mdb.logprof --symbols=mdb-rebuilt
    is "the file beside the image serves where --symbols has none that matches" "$(spin_lines) $(query .symbol_mismatches)" \
        "Located.cs $spin_start $hot_line []"
    is "\`symbols\` tells what was found and refused for a log's image" \
        "$(logprof symbols --json --symbols=mdb-rebuilt mdb.logprof | jq -c '.images[] | select(.name == "Located") | [.found[].path, .refused[].file]')" \
        "[\"$PWD/server/Located.exe.mdb\",\"mdb-rebuilt/Located.exe.mdb\"]"
    truncate -s 150 server/Located.exe.mdb
    load mdb.logprof
    like "a damaged file gives a note and no lines" "$(spin_lines) $(query '.notes[]')" "^none none none .*server/Located.exe.mdb is no usable"
    rm -r server
}

test_loads_from_memory() {
    label="loaded from memory"
    cat > Loader.cs << 'END'
using System.Reflection;
class Loader {
    static void Main(string[] arguments) {
        for (int i = 0; i < 3; i++)
            Assembly.Load(System.IO.File.ReadAllBytes(arguments[0])).GetType("Located")
                .GetMethod("Make", BindingFlags.Static | BindingFlags.NonPublic).Invoke(null, null);
    }
}
END
    "$MCS" Loader.cs
    run mono --profile=logprof:output=memory.logprof Loader.exe mdb/Located.exe
    load memory.logprof --symbols=mdb
    is "symbols are found by the assembly's name" \
        "$(query '[.images[] | select(.name == "Located").loads] | add') $(row jit 'Located:Make ()' .line)" "3 $make_start"
    load memory.logprof --symbols=mdb-rebuilt
    is "a mismatch is reported once, under that name" "$(query '.notes[]' | grep -o 'but .* has MVID')" "but Located has MVID"
}

# Each run of Mono takes seconds behind an emulator. A portable PDB asks the most of the recorder.
is_brief || { test_mdb; test_outputs; test_loads_from_memory; }

if ! has_dotnet; then
    skip "portable PDBs" "the .NET SDK is not installed"
    done_testing
    exit
fi
# With `lines`, Mono 6.12 would read an embedded PDB by itself.
is_brief || test_kind embedded Located.exe '// a comment' jit none
test_kind portable Located.pdb '// a comment' lines "$hot_line"

guid=$(logprof symbols --json portable/Located.pdb | jq -r '.guid | gsub("-"; "") | ascii_downcase')
mkdir -p "store/located.pdb/${guid}FFFFFFFF"
cp portable/Located.pdb "store/located.pdb/${guid}FFFFFFFF/located.pdb"
load portable.logprof --symbols=store
is "a symbol store serves too" "$(spin_lines)" "Located.cs $spin_start $hot_line"

label=logprof.h
read -r token il_offset _ < <(logprof symbols --lines portable/Located.pdb | grep "Located.cs:$hot_line$")
run image_host sample=1000,output=host.logprof flat portable/Located.exe "$token" "${il_offset#IL_}"
load host.logprof --symbols=store
is "a reported image, token and IL offset give lines" "$(spin=Host:Method spin_lines)" "Located.cs $spin_start $hot_line"

done_testing
