# shellcheck shell=bash
# Sourced after tap.sh: makes images and symbol files.
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"

# build_located FOLDER mdb|portable|embedded [CODE]: Located.exe for Mono. With CODE, which is added at
# its end, it is another build whose lines have all moved.
build_located() {
    mkdir -p "$1"
    { printf %s "${3:+$'\n'}"; cat "$SOURCE_DIR/tests/programs/Located.cs"; echo "${3:-}"; } > "$1/Located.cs"
    if [ "$2" = mdb ]; then
        "$MCS" -optimize+ -debug -out:"$1/Located.exe" "$1/Located.cs" >&2
    else
        roslyn -optimize+ -debug:"$2" -r:"${MCS_EXE%/*}/mscorlib.dll" -out:"$1/Located.exe" "$1/Located.cs"
    fi
}

# line_marked TEXT: the line of Located.cs that ends in that comment.
line_marked() {
    grep -n "// $1\$" "$SOURCE_DIR/tests/programs/Located.cs" | cut -d : -f 1
}

# windows_pdb FILE GUID INFO_AGE DBI_AGE [BLOCK_SIZE]
windows_pdb() {
    cat > "$1.yaml" << END
MSF: {SuperBlock: {BlockSize: ${5:-4096}}}
PdbStream: {Age: $3, Guid: '{$2}', Signature: 4023233417, Version: VC70}
DbiStream: {VerHeader: V70, Age: $4}
END
    llvm-pdbutil yaml2pdb -pdb="$1" "$1.yaml" && rm "$1.yaml"
}

# r2r_map SIGNATURE [METHOD_LINE...]: prints a map for Linux on x64.
r2r_map() {
    printf '%s\n' "FFFFFFFF 00 $1" 'FFFFFFFE 00 1' 'FFFFFFFD 00 2' 'FFFFFFFC 00 3' 'FFFFFFFB 00 1' "${@:2}"
}

# debug_entries IMAGE...: the entries of their debug directories, as LLVM reads them.
debug_entries() {
    checked llvm-readobj --coff-debug-directory "$@" | awk -f "$SOURCE_DIR/tests/lib/debug_entries.awk"
}

# same_lines DESCRIPTION FILE EXPECTED_FILE FEWEST_LINES
same_lines() {
    same_file "$1" "$2" "$3"
    at_least "that comparison covers at least $4 lines" "$(wc -l < "$3")" "$4"
}
