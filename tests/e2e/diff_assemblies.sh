#!/usr/bin/env bash
# `logprof diff` matches the methods of assemblies whose names or versions differ between the runs.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
decode_quickly

# counts METHOD_REGEX: the objects of each such method, before and after.
counts() {
    logprof diff --json --kind=alloc-count before.log after.log |
        jq -c --arg method "$1" '[.kinds[0].methods[] | select(.method | test($method)) | [.before, .after]]'
}

random_names() {
    choose Steady
    checked profiled nodefaults,alloc,output=before.log "${program[@]}" 100 script > /dev/null
    checked profiled nodefaults,alloc,output=after.log "${program[@]}" 103 script > /dev/null
    is "a method in an assembly with a random name has one row" "$(counts '^Script:Run')" "[[10000,10300]]"
    is "so has one in a namespace of that name" "$(counts '^Gen[0-9a-f]+\.Page:Run')" "[[10000,10300]]"
    run logprof diff --kind=alloc-count before.log after.log
    like "the text shows its growth" "$out" "\+3.0% +10,000 +10,300 +\+300 +Script:Run"
}
on_mono_and_newest_dotnet random_names

if has_part mono && [ "$MONO" ] && [ "$MCS" ]; then
    for run in before:1 after:2; do
        mkdir "${run%:*}"
        echo "[assembly: System.Reflection.AssemblyVersion(\"${run#*:}.0\")]" > Version.cs
        checked "$MCS" -out:"${run%:*}/Steady.exe" "$SOURCE_DIR/tests/programs/Steady.cs" Version.cs
        checked profiled "nodefaults,alloc,output=${run%:*}.log" mono "${run%:*}/Steady.exe" "${run#*:}" lopsided > /dev/null
    done
    is "a method in a later version of its assembly has one row" "$(counts '^Steady:Allocate')" "[[4050,8100]]"
fi

done_testing
