#!/usr/bin/env bash
# Which code counts as the program's, and how the weight beneath it is given to it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
decode_quickly

# compile OUTPUT FLAG...: without optimisation, so that nothing is inlined.
compile() {
    if [ "$runtime" = mono ]; then
        checked "$MCS" -warn:0 -out:"$1" "${@:2}" Owners.cs
    else
        checked compile_for_dotnet Owners.cs -w:0 -out:"$1" "${@:2}"
    fi
}

build_shop() {
    local beside=-debug elsewhere=() library=(-target:library -define:LIBRARY) name
    [ "$runtime" = mono ] || beside=-debug:portable elsewhere=(-debug:embedded "-pathmap:$PWD=/build/vendor/json")
    cp "$SOURCE_DIR/tests/programs/Owners.cs" .
    compile Shop.Billing.dll "${library[@]}" -define:BILLING
    compile Ledger.dll "${library[@]}" -define:LEDGER "$beside"
    compile Vendor.Db.dll "${library[@]}" -define:DB
    compile Vendor.Json.dll "${library[@]}" "${elsewhere[@]}"
    compile Shop.exe -r:{Shop.Billing,Ledger,Vendor.Db,Vendor.Json}.dll "$beside"
    for name in own vendor; do
        $CC -O2 -shared -fPIC -Wl,--build-id -DWORK=${name}_work -o lib$name.so "$SOURCE_DIR/tests/helpers/busy_library.c"
    done
    program=(mono Shop.exe)
    [ "$runtime" = mono ] || { mv Owners.runtimeconfig.json Shop.runtimeconfig.json; program=("$dotnet_host" Shop.exe); }
}

# throws [REPORT_OPTION...]: each row of the program's table, by name, without parameters.
throws() {
    load throws.logprof "$@"
    query '[.program.exceptions[] | "\(.method | sub(" \\(.*"; "")) \(.count)"] | sort | join(", ")'
}

check_choice() {
    run profiled output=throws.logprof "${program[@]}"
    exits "the program" 0
    is "each throw goes to the innermost method of the program, or else to its library" "$(throws)" \
        "Ledger.Api:Fail 19, Shop.Billing.Api:Fail 17, Shop.Orders:Export 13, Shop.Orders:Load 11, Shop.Orders:Visit 23, [Vendor.Db] 36"
    is "the program is the main assembly, its namesake and the project beside it" \
        "$(query '.program.assemblies | sort | join(" ")')" "Ledger Shop Shop.Billing"
    is "the plain rows still count by class" "$(row exceptions System.InvalidOperationException .count)" 96

    run logprof report throws.logprof
    is "no note is about a kind of lock that the program does not use" "$(grep -c 'Threading.Lock' <<< "$out")" 0
    like "the summary names the program's parts, the largest first" "$out" $'\n  Your code +Shop, '
    run logprof report --section=exceptions --top=all throws.logprof
    like "a row says where the method is, and what it called" "$out" \
        ' Shop\.Orders:Load \([a-z ]*Owners\.cs:[0-9]+\), System\.InvalidOperationException, in Api:Fail'
    like "the stack of a row leads from the library to the program" "$out" 'Api:Fail[^'$'\n'']* <- Shop\.Orders:Load'
    is "plumbing is skipped among callers" "$(grep -cE 'ExecutionContext|ThreadHelper|StartCallback' <<< "$out")" 0

    is "--program takes an assembly, as typed" "$(throws --program=' shop.EXE ')" \
        "Shop.Billing.Api:Fail 17, Shop.Orders:Export 13, Shop.Orders:Load 11, Shop.Orders:Main 19, Shop.Orders:Visit 23, [Vendor.Db] 36"
    is "--program takes a list with wildcards" "$(throws --program='Vendor.*, Ledger')" \
        "Ledger.Api:Fail 19, Vendor.Db.Api:CallBack 23, Vendor.Db.Api:Fail 47, Vendor.Json.Api:Fail 13, [Shop] 17"
    is "--program takes a class" "$(throws --program=Shop.Orders)" \
        "Shop.Orders:Export 13, Shop.Orders:Load 11, Shop.Orders:Main 36, Shop.Orders:Visit 23, [Vendor.Db] 36"
    is "the class needs no namespace" "$(throws --program=orders)" "$(throws --program=Shop.Orders)"
    run logprof diff --program=Shop throws.logprof throws.logprof
    refused "--program for a diff" 2 'diff ranks all methods'
    run logprof report --program=Nothing throws.logprof
    exits_showing "--program that matches nothing" 0 'Note +--program=Nothing matches no assembly'
    run logprof report --program=, throws.logprof
    refused "--program without a name" 2 '--program needs a name'
}

# cpu_of METHOD_REGEX: the CPU time in those rows of the program's table.
cpu_of() {
    query --arg pattern "$1" '[.program.samples[] | select(.method | test($pattern)) | .self_ns] | add // 0'
}

check_native_code() {
    run profiled output=native.logprof,sample=250 env LD_LIBRARY_PATH="$LD_LIBRARY_PATH:$PWD" "${program[@]}" native
    exits "the program" 0
    load native.logprof
    between "the program's own native function has a row" "$(cpu_of '^own_work')" 300e6 500e6
    between "a library's native code goes to the program's caller" "$(cpu_of 'Orders:Query')" 300e6 500e6
    between "the plain rows still have it" "$(query "$(of_method samples vendor_work total_ns)")" 300e6 500e6
    like "--by-self ranks it" "$(logprof report --by-self --section=cpu --stacks=0 native.logprof)" ' vendor_work'

    # Without its file, a library's frames have no names.
    rm libvendor.so
    run logprof report --section=summary,cpu,tree --top=all --by-self native.logprof
    is "no row is an address or a stub" "$(grep -cE '\+0x[0-9a-f]|\(wrapper (managed|native|runtime)' <<< "$out")" 0
    is "nothing is said of a file whose names would not show" "$(grep -c 'libvendor' <<< "$out")" 0
    run logprof export --format=folded --kind=cpu native.logprof
    between "exports fold such frames into their caller" \
        "$(awk '/Vendor\.Db\.Api:Work \(int\) [0-9]+$/ { sum += $NF } END { print sum + 0 }' <<< "$out")" 250e6 500e6
    run logprof report --native --top=all native.logprof
    like "--native shows them" "$out" 'libvendor\.so\+0x[0-9a-f]+'
    is "--native says once which file would name them" "$(grep -c 'libvendor.so is missing' <<< "$out")" 1
    rm libown.so
    run logprof report native.logprof
    is "a missing library of the program's own is noted once" "$(grep -c 'libown.so is missing' <<< "$out")" 1
    load native.logprof
    between "its time goes to the method that called it" "$(cpu_of 'Orders:Compute')" 300e6 500e6
}

check_long_command() {
    run profiled output=long.logprof "${program[@]}" {1000..1100}
    like "the first look cuts a long command line" "$(logprof report long.logprof | grep ^long)" ' 1010 .* 10[0-9]{2} \.\.\. \(--section=summary'
    like "the summary alone has all of it" "$(logprof report --section=summary long.logprof | head -n 1)" ' 1099 1100$'
}

check_runtime() {
    build_shop
    check_choice
    check_long_command
    if [ "$ARCH" = generic ]; then
        skip "native code" "a sample has no callers on this CPU"
    else
        check_native_code
    fi
}
on_mono_and_newest_dotnet check_runtime

done_testing
