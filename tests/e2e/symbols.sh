#!/usr/bin/env bash
# `logprof symbols` on images and symbol files, against LLVM, System.Reflection.Metadata and Mono's reader.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
need_mono

# fails DESCRIPTION STATUS MESSAGE_REGEX ARGUMENT...
fails() {
    run logprof symbols "${@:4}"
    exits_saying "$1" "$2" "^logprof: $3"
}

test_mdb() {
    local files=(old/Located.exe.mdb "$programs"/*.mdb) native_mono
    native_mono=$(command -v -p mono || echo mono)
    "$native_mono" ReadMdb.exe lines "${files[@]}" > expected
    logprof symbols --lines "${files[@]}" > got
    same_lines "lines are those of Mono's reader" got expected 500
    like "the lines include a far one in another file" "$(cat got)" "Größe.cs:70000"
    "$native_mono" ReadMdb.exe mvid "${files[@]}" > expected
    logprof symbols --json "${files[@]}" "${files[@]%.mdb}" | jq -r .mvid > got
    cat expected expected > twice
    same_lines "the MVIDs of the files and of their images are those of Mono's reader" got twice 40
}

test_framework() {
    local images=("$(dotnet_framework)"/*.dll)
    logprof symbols --json "${images[@]}" > images.json
    debug_entries "${images[@]}" | sort > expected
    jq -r '.path + " " + ((.debug_entries[] | "entry \(.type) \(.stamp) \(.major) \(.minor) \(.size)"),
        (.codeview // empty | "codeview \(.guid) \(.age) \(.stamp) \(.path)"),
        (.perf_map // empty | "perf_map \(.signature) \(.version) \(.path)"))' images.json | sort > got
    same_lines "the debug entries of ${#images[@]} DLLs are those of llvm-readobj" got expected 400
    between "PerfMap entries are among them" "$(grep -c ' perf_map ' got)" 50 "${#images[@]}"
    dotnet ReadPdb.dll mvid "${images[@]}" > expected
    jq -r .mvid images.json > got
    same_lines "their MVIDs are those of System.Reflection.Metadata" got expected 100
}

test_portable() {
    build_located portable portable
    local files=(portable/Located.pdb ReadPdb.dll)
    dotnet ReadPdb.dll lines "${files[@]}" > expected
    logprof symbols --lines "${files[@]}" > got
    same_lines "lines are those of System.Reflection.Metadata" got expected 40
    like "the lines include hidden ones" "$(cat got)" hidden
    like "the lines include a method in several files" "$(cat got)" "Größe.cs:70000.*with space.cs:3"
    is "the ids, in a file and embedded, are those of System.Reflection.Metadata" \
        "$(logprof symbols --json portable/Located.exe ReadPdb.dll | jq -r '.found[] | "\(.guid) \(.stamp)"')" \
        "$(checked dotnet ReadPdb.dll id "${files[@]}")"

    run logprof symbols --match portable/Located.exe portable/Located.pdb
    exits_showing "--match with an image's own PDB" 0 "^portable/Located.pdb matches portable/Located.exe: GUID"
    run logprof symbols --match --json portable/Located.exe ReadPdb.dll
    exits "--match with another image's PDB" 1
    is "the JSON says that they do not match" "$(jq .match <<< "$out")" false
    is "the JSON has two different identities" "$(jq '.image_identity != .file_identity' <<< "$out")" true
    head -c 300 portable/Located.pdb > cut.pdb
    fails "a cut PDB" 1 "cut.pdb is no usable portable PDB: .*cut short.*; copy it again" cut.pdb

    # Large enough for 4-byte indexes into its heaps, and from another compiler.
    local large
    large=$(newest_in_dotnet sdk)/FSharp/FSharp.Core.dll
    [ -e "$large" ] || { skip "a large embedded PDB" "the SDK has no F#"; return; }
    dotnet ReadPdb.dll lines "$large" > expected
    logprof symbols --lines "$large" > got
    same_lines "the lines of FSharp.Core.dll are those of System.Reflection.Metadata" got expected 10000
}

test_windows() {
    local guid=00112233-4455-6677-8899-AABBCCDDEEFF size
    for size in 512 4096; do
        windows_pdb native.pdb $guid 7 5 $size
        logprof symbols --json native.pdb > identity.json
        is "with blocks of $size bytes, the identity is that of llvm-pdbutil" \
            "$(jq -r '"Signature: \(.signature) Age: \(.age) GUID: {\(.guid)}"' identity.json)" \
            "$(checked llvm-pdbutil dump --summary native.pdb | grep -E '^ *(Signature|Age|GUID):' | xargs)"
        is "with blocks of $size bytes, the version is read" "$(jq -r .version identity.json)" 20000404
        is "with blocks of $size bytes, the DBI stream's age is read" "$(jq -r .dbi_age identity.json)" 5
    done
    head -c 9000 native.pdb > cut.pdb
    fails "a cut PDB" 1 "cut.pdb is no usable Windows PDB: it is cut short" cut.pdb
    fails "--lines with a Windows PDB" 1 "lines are not read from native.pdb, a Windows PDB" --lines native.pdb

    command -v lld-link > /dev/null || { skip "a linker's PDB" "lld-link is not installed"; return; }
    echo 'entry: ret; .globl entry' | llvm-mc -triple=x86_64-pc-windows-msvc -filetype=obj -o native.obj
    lld-link /debug /entry:entry /subsystem:console /nodefaultlib native.obj
    guid=$(llvm-pdbutil dump --summary native.pdb | sed -n 's/.*GUID: {\(.*\)}/\1/p')
    logprof symbols --json native.exe > image.json
    is "a linker's image asks for a Windows PDB" "$(jq -r .codeview.format image.json)" windows
    is "a linker's image has its PDB's GUID" "$(jq -r .codeview.guid image.json)" "$guid"
    is "one Windows PDB is found for it" "$(jq -r '.found[].kind' image.json)" windows_pdb
    is "the PDB that is found has that GUID" "$(jq -r '.found[].guid' image.json)" "$guid"
    mkdir -p "store/NATIVE.PDB/${guid//-/}1"
    windows_pdb "store/NATIVE.PDB/${guid//-/}1/native.pdb" "$guid" 9 1
    is "a PDB is found in a store, by the DBI stream's age" \
        "$(logprof symbols --json --symbols=store native.exe | jq -c '[.found[].age]')" "[9]"
    windows_pdb relinked.pdb "$guid" 1 2
    run logprof symbols --match native.exe relinked.pdb
    exits_printing "--match with another age" 1 \
        "relinked.pdb does not match native.exe: it has GUID $guid age 2, but the image has GUID $guid age 1"
}

build_located old mdb
build_located new mdb 'class Added { }'

label=mdb
if "$MCS" -r:Mono.CompilerServices.SymbolWriter -out:ReadMdb.exe "$SOURCE_DIR/tests/helpers/ReadMdb.cs" >&2; then
    test_mdb
else
    skip "against Mono's reader" "Mono.CompilerServices.SymbolWriter is not installed"
fi
run logprof symbols --match old/Located.exe old/Located.exe.mdb
exits_showing "--match with an image's own file" 0 "^old/Located.exe.mdb matches old/Located.exe: MVID [-0-9A-F]{36}$"
old_mvid=${out##* }
run logprof symbols --match old/Located.exe new/Located.exe.mdb
exits_showing "--match with another build's file" 1 " it has MVID [-0-9A-F]{36}, but the image has MVID $old_mvid$"

label=mistakes
head -c 200 old/Located.exe.mdb > cut.mdb
head -c 1000 old/Located.exe > cut.exe
: > empty.pdb
fails "a cut .mdb" 1 "cut.mdb is no usable Mono symbol file: it is cut short; copy it again" cut.mdb
fails "a cut image" 1 "cut.exe is no usable PE image: .*cut short.*; copy it again" cut.exe
fails "an empty file" 1 "empty.pdb is empty; give a .dll" --match old/Located.exe empty.pdb
fails "a missing file" 1 "cannot open missing.pdb: No such file" missing.pdb
fails "a file of another kind" 1 "old/Located.cs is no image, symbol file or log; give" old/Located.cs
fails "operands the wrong way round" 2 ".*with the image first" --match old/Located.exe.mdb old/Located.exe
fails "--symbols with a file" 2 "--symbols=cut.mdb is not a folder" --symbols=cut.mdb old/Located.exe

label="Windows PDB"
if command -v llvm-pdbutil > /dev/null; then test_windows; else skip "Windows PDBs" "llvm-pdbutil is not installed"; fi

if has_dotnet; then
    compile_for_dotnet "$SOURCE_DIR/tests/helpers/ReadPdb.cs" -debug:embedded
    label="portable PDB"
    test_portable
    label=framework
    if command -v llvm-readobj > /dev/null; then test_framework; else skip "debug entries" "llvm-readobj is not installed"; fi
else
    skip "portable PDBs and the shared framework" "the .NET SDK is not installed"
fi

done_testing
