#!/usr/bin/env bash
# Programs that are published as a single file get lines.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
need_dotnet_profiling

source=$(realpath "$SOURCE_DIR/tests/programs/Located.cs")
hosts=("$DOTNET_ROOT"/packs/Microsoft.NETCore.App.Host.*/*/runtimes/*/native)
[ -f "${hosts[0]}/apphost" ] || skip_all "the SDK has no host for executables"
export DOTNET_BUNDLE_EXTRACT_BASE_DIR=$PWD/unpacked

cp "$(newest_in_dotnet sdk)/Microsoft.NET.HostModel.dll" .
checked compile_for_dotnet "$SOURCE_DIR/tests/helpers/Bundle.cs" -r:Microsoft.NET.HostModel.dll
for debug in portable embedded; do
    mkdir $debug
    (cd $debug && checked compile_for_dotnet "$source" -debug:$debug -w:0)
done

# publish FOLDER HOST PACKING FILE...: makes FOLDER/Located, and records it in FOLDER.logprof.
publish() {
    label=$1
    checked dotnet Bundle.dll "${hosts[0]}/$2" Located "$1" "${@:3}"
    run logprof record -e lines -o "$1.logprof" -- "$1/Located"
    exits_printing "the program" 0 "done"
}

line_marked() {
    grep -n "// $1\$" "$source" | cut -d : -f 1
}

# has_lines DESCRIPTION [REPORT_OPTION...]
has_lines() {
    load "$label.logprof" "${@:2}"
    is "$1: a method has its first line" "$(row jit 'Located:Make ()' '.file, .line')" "$source $(line_marked 'starts Make')"
    like "$1: samples have their lines" "$(folded cpu --lines "${@:2}")" "Located:Spin \(uint\) at Located.cs:$(line_marked hot) "
}

publish beside apphost plain portable/Located.{dll,runtimeconfig.json}
cp portable/Located.pdb beside
has_lines "with the PDB beside it"
like "logprof symbols finds that PDB too" "$(logprof symbols beside.logprof)" 'beside/Located.pdb'

publish extracted apphost extracted portable/Located.{dll,runtimeconfig.json}
cp portable/Located.pdb extracted
has_lines "with the PDB beside it"

publish inside apphost plain embedded/Located.{dll,runtimeconfig.json}
has_lines "with an embedded PDB"
mv inside moved
has_lines "on another machine" --symbols=moved
mkdir inside
head -c -1000 moved/Located > inside/Located
load inside.logprof
like "a program that is cut short gets a note" "$(query .notes)" 'inside/Located is no usable single-file program'

mkdir alone
jq '{runtimeOptions: {includedFrameworks: [.runtimeOptions.framework]}}' embedded/Located.runtimeconfig.json > alone/Located.runtimeconfig.json
publish self-contained singlefilehost compressed embedded/Located.dll alone/Located.runtimeconfig.json \
    "$(dotnet_framework)"/{System.{Private.CoreLib,Runtime,Runtime.InteropServices,Console,Collections,Threading,Memory,Text.Encoding.Extensions},Microsoft.Win32.Primitives}.dll
has_lines "with an embedded PDB in a compressed assembly"

done_testing
