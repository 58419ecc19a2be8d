#!/usr/bin/env bash
# A program that ran without its symbol files gets its lines when the log is read.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
need_mono
provide image_host "$BUILD_DIR/tests/helpers/image_host"
provide mono "$MONO" # without $MONO_FLAGS: some cases need a log that has no IL offsets

spin='Located:Spin (uint)'
spin_start=$(line_marked 'starts Spin') make_start=$(line_marked 'starts Make') hot_line=$(line_marked hot)

# record FOLDER OPTIONS: runs that build elsewhere, with no symbol file, and leaves nothing but FOLDER.logprof.
record() {
    mkdir server
    cp "$1/Located.exe" server
    run mono "--profile=logprof:sample=1000,output=$1.logprof,$2" server/Located.exe
    exits_printing "the program" 0 "done"
    rm -r server
}

# spin_has_lines DESCRIPTION FILE FIRST_LINE HOTTEST_LINE: in the samples of the method $spin. Each may be "none".
spin_has_lines() {
    is "$1: the method's file is $2" "$(row samples "$spin" '.file // "none" | sub(".*/"; "")')" "$2"
    is "$1: its first line is $3" "$(row samples "$spin" '.line // "none"')" "$3"
    is "$1: its hottest line is $4" "$(row samples "$spin" '.lines[0].line // "none"')" "$4"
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
    spin_has_lines "without symbols" none none none
    load "$1.logprof" --symbols="$1"
    spin_has_lines "with --symbols" Located.cs "$spin_start" "$5"

    load "$1.logprof" --symbols="$1-rebuilt"
    local wanted found
    wanted=$(identity_of "$1/$2") found=$(identity_of "$1-rebuilt/$2")
    spin_has_lines "with a rebuild's symbols" none none none
    is "with a rebuild's symbols, the log is still complete" "$(query .complete)" true
    is "the mismatch names the file" "$(query '.symbol_mismatches[].file')" "$1-rebuilt/$2"
    is "the mismatch has the file's identity" "$(query '.symbol_mismatches[].file_identity')" "$found"
    is "the mismatch has the image's identity" "$(query '.symbol_mismatches[].image_identity')" "$wanted"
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
    [ "$ARCH" = generic ] || caller=" <- Located:Main at Located.cs:$(line_marked 'calls Spin')"
    like "the text report has lines" "$(shown report --by-self)" "%  at Located.cs:$hot_line${caller:-}"
    like "the tree has first lines" "$(shown report --section=tree)" "Located:Spin$in_line \(starts at Located.cs:$spin_start\)"
    is "an allocating stack in a heap shot has lines" "$(shown heap --json --why=Located.Thing | jq -r ".allocated_by[0].stacks[0].locations[0] | $place")" "$source:$make_start"
    like "diff has first lines" "$(shown diff --kind=cpu --top=all plain.logprof)" "Located:Spin \(uint\) \(starts at Located.cs:$spin_start\)"
    like "dump has the first line of a compiled method" "$(shown dump | grep -F "$spin")" " jit $in_line line=$spin_start"
    like "dump has the line of a sample" "$(shown dump | grep -F "$spin")" "$at_hot"
    like "folded samples have lines" "$(shown export --format=folded --kind=cpu --lines)" ";$at_hot [0-9]+"
    like "folded allocations have lines" "$(shown export --format=folded --kind=alloc-count --lines | grep Thing)" \
        "Located:Make \(\) at Located.cs:$make_start;Located.Thing 1$"
    like "speedscope's frames have lines" "$(shown export --format=speedscope --kind=cpu --lines | jq -r ".shared.frames[] | .name + $place")" \
        "Located:Spin$in_line/Located.cs:$hot_line"
    is "a trace has the line on the method's total alone" "$(shown export --format=chrome --kind=cpu --granularity=1us |
        jq -r ".traceEvents[] | select(.args.file and (.name | contains(\"$spin\"))).args | $place" | xargs)" "$source:$spin_start"
    is "the page has first lines" "$(shown export --format=html | page_json |
        jq -r "[.. | objects | select(.name == \"$spin\" and .file) | $place] | unique[]")" "$source:$spin_start"
    like "a mismatch is said in text" "$(logprof report --symbols=mdb-rebuilt mdb.logprof)" "mdb-rebuilt/Located.exe.mdb is from another build"
    like "a mismatch is said beside an export" "$(logprof export --format=folded --symbols=mdb-rebuilt mdb.logprof 2>&1 > /dev/null)" "from another build"
}

test_mdb() {
    # mcs makes the MVID from the image, so there a change of lines alone is the same build.
    test_kind mdb Located.exe.mdb 'class Added { }' lines,alloc,heapshot-on-shutdown "$hot_line"
    cp -r mdb plain
    MONO_DEBUG=no-compact-seq-points record plain jit
    load plain.logprof --symbols=mdb
    spin_has_lines "without IL offsets" Located.cs "$spin_start" none
    mkdir server
    cp mdb/Located.exe.mdb server
    load mdb.logprof --symbols=mdb-rebuilt
    spin_has_lines "with the right file beside the image, and a wrong one in --symbols" Located.cs "$spin_start" "$hot_line"
    is "the wrong one is then not reported" "$(query .symbol_mismatches)" "[]"
    logprof symbols --json --symbols=mdb-rebuilt mdb.logprof | jq '.images[] | select(.name == "Located")' > image.json
    is "logprof symbols tells what was found for a log's image" "$(jq -r '.found[].path' image.json)" "$PWD/server/Located.exe.mdb"
    is "logprof symbols tells what was refused" "$(jq -r '.refused[].file' image.json)" mdb-rebuilt/Located.exe.mdb
    truncate -s 150 server/Located.exe.mdb
    load mdb.logprof
    spin_has_lines "with a damaged file" none none none
    like "a note names the damaged file" "$(query '.notes[]')" "server/Located.exe.mdb is no usable"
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
    is "each load is counted" "$(query '[.images[] | select(.name == "Located").loads] | add')" 3
    is "symbols are found by the assembly's name" "$(row jit 'Located:Make ()' .line)" "$make_start"
    load memory.logprof --symbols=mdb-rebuilt
    is "a mismatch is reported once, under that name" "$(query '.notes[]' | grep -o 'but .* has MVID')" "but Located has MVID"
}

# Each run of Mono takes seconds behind an emulator. A portable PDB asks the most of the recorder.
is_quick_emulation || { test_mdb; test_outputs; test_loads_from_memory; }

if ! has_dotnet; then
    skip "portable PDBs" "the .NET SDK is not installed"
    done_testing
    exit
fi
# With `lines`, Mono 6.12 would read an embedded PDB by itself.
default_line=$hot_line
[[ $(mono --version) != *"version 5."* ]] || default_line=none
is_quick_emulation || test_kind embedded Located.exe '// a comment' jit "$default_line"
test_kind portable Located.pdb '// a comment' lines "$hot_line"

guid=$(logprof symbols --json portable/Located.pdb | jq -r '.guid | gsub("-"; "") | ascii_downcase')
mkdir -p "store/located.pdb/${guid}FFFFFFFF"
cp portable/Located.pdb "store/located.pdb/${guid}FFFFFFFF/located.pdb"
load portable.logprof --symbols=store
spin_has_lines "with a symbol store" Located.cs "$spin_start" "$hot_line"

label=logprof.h
read -r token il_offset _ < <(logprof symbols --lines portable/Located.pdb | grep "Located.cs:$hot_line$")
run image_host sample=1000,output=host.logprof flat portable/Located.exe "$token" "${il_offset#IL_}"
load host.logprof --symbols=store
spin=Host:Method spin_has_lines "with a reported image, token and IL offset" Located.cs "$spin_start" "$hot_line"

done_testing
