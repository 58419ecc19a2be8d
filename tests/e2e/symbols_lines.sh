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

# test_kind KIND FILE CHANGE: the build in the folder KIND has its symbols in FILE.
test_kind() {
    label=$1
    build_located "$1" "$1"
    build_located "$1-rebuilt" "$1" "$3"
    record "$1" lines,alloc,heapshot
    load "$1.logprof"
    is "there are no lines without symbols" "$(spin_lines)" "none none none"
    load "$1.logprof" --symbols="$1"
    is "--symbols gives the first line and the hot one" "$(spin_lines)" "Located.cs $spin_start $hot_line"

    load "$1.logprof" --symbols="$1-rebuilt"
    local wanted found
    wanted=$(identity_of "$1/$2") found=$(identity_of "$1-rebuilt/$2")
    is "a rebuild's symbols give none" "$(spin_lines) $(query .complete)" "none none none true"
    is "and are reported with both identities" "$(query '.symbol_mismatches[] | [.file, .file_identity, .image_identity]')" \
        "[\"$1-rebuilt/$2\",\"$found\",\"$wanted\"]"
}

test_outputs() {
    label=outputs
    local given=(--symbols=mdb mdb.logprof) at_hot="Located:Spin \(uint\) at Located.cs:$hot_line"
    like "text" "$(logprof report "${given[@]}")" "at Located.cs:$hot_line <- Located:Main at Located.cs:$(marked 'calls Spin')"
    like "tree" "$(logprof report --section=tree "${given[@]}")" "Located:Spin[^"$'\n'"]* at Located.cs:$spin_start"
    like "allocation stacks" "$(logprof export --format=folded --kind=alloc-count --lines "${given[@]}" | grep Thing)" \
        "Located:Make \(\) at Located.cs:$make_start;Located.Thing 1$"
    is "heap shots" "$(logprof heap --json --why=Located.Thing "${given[@]}" | jq -r '[.. | .locations? // empty][0][0] | "\(.file):\(.line)"')" \
        "$PWD/mdb/Located.cs:$make_start"
    like "dump" "$(logprof dump "${given[@]}" | grep -F "$spin" | sort -k 3,3)" " jit [^"$'\n'"]* line=$spin_start.*$at_hot"
    like "folded" "$(logprof export --format=folded --kind=cpu --lines "${given[@]}")" ";$at_hot [0-9]+"
    like "speedscope" "$(logprof export --format=speedscope --kind=cpu --lines "${given[@]}" |
        jq -r '.shared.frames[] | "\(.name) \(.file):\(.line)"')" "Located:Spin[^"$'\n'"]*/Located.cs:$hot_line"
    is "chrome" "$(logprof export --format=chrome --granularity=1us "${given[@]}" |
        jq -r --arg name "Total $spin" '[.traceEvents[] | select(.name == $name).args | "\(.file):\(.line)"] | unique[]')" \
        "$PWD/mdb/Located.cs:$spin_start"
    like "diff" "$(logprof diff --kind=cpu --top=all "${given[@]}" plain.logprof)" "Located:Spin \(uint\) at Located.cs:$spin_start"
    like "a mismatch is said in text" "$(logprof report --symbols=mdb-rebuilt mdb.logprof)" "mdb-rebuilt/Located.exe.mdb is from another build"
    like "and beside an export" "$(logprof export --format=folded --symbols=mdb-rebuilt mdb.logprof 2>&1 > /dev/null)" "from another build"
    command -v go > /dev/null || { skip pprof "go is not installed"; return; }
    logprof export -o lines.pb.gz "${given[@]}"
    like "pprof" "$(go tool pprof -symbolize=none -raw lines.pb.gz 2>&1)" "Located:Spin \(uint\) $PWD/mdb/Located.cs:$hot_line"
}

# mcs makes the MVID from the image, so there a change of lines alone is the same build.
test_kind mdb Located.exe.mdb 'class Added { }'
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

# Outputs do not depend on the CPU, and neither does finding an embedded PDB.
is_brief=${EMULATOR:+${QUICK:-}}
[ "$is_brief" ] || test_outputs

if ! has_dotnet; then
    skip "portable PDBs" "the .NET SDK is not installed"
    done_testing
    exit
fi
[ "$is_brief" ] || test_kind embedded Located.exe '// a comment'
test_kind portable Located.pdb '// a comment'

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
