# shellcheck shell=bash
# Sourced by the other scripts: builds in folders under build/.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)

# build NAME [CONFIGURE_ARGUMENT...]: configures build/NAME, unless it already is so, and makes it.
build() {
    local folder=$root/build/$1
    mkdir -p "$folder"
    [ -x "$root/configure" ] || "$root/autogen.sh" > "$folder/autogen.log" 2>&1 ||
        { cat "$folder/autogen.log" >&2; return 1; }
    if [ "$(cat "$folder/arguments" 2> /dev/null)" != "$*" ]; then
        [ ! -f "$folder/Makefile" ] || make -s -C "$folder" clean > /dev/null
        (cd "$folder" && ../../configure --quiet "${@:2}") >&2
        echo "$*" > "$folder/arguments"
    fi
    make -s -j "$(nproc)" -C "$folder" > /dev/null
}

# make_in NAME [MAKE_ARGUMENT...]: with the .NET SDK in build/dotnet if there is one, else with the one that configure found.
test_prefix=()
make_in() {
    local dotnet=$root/build/dotnet/lib/dotnet/dotnet
    [ -x "$dotnet" ] || dotnet=
    "${test_prefix[@]}" make -s -C "$root/build/$1" ${dotnet:+"DOTNET=$dotnet"} "${@:2}"
}

# The C# programs are the same in every build. make still compiles those that are out of date.
borrow_programs() {
    [ "$1" != check ] && [ -d "$root/build/check/tests/workloads" ] || return 0
    cp -au "$root"/build/check/tests/{programs,workloads} "$root/build/$1/tests"
}

# run_tests NAME [MAKE_ARGUMENT...]: prints all but the tests that pass.
run_tests() {
    borrow_programs "$1"
    make_in "$1" -j "$(nproc)" --output-sync check "${@:2}" 2>&1 |
        grep --line-buffered -vE '^(PASS:|  [A-Z]+ |copying |# tests/unit/.*(seed|GLib-DEBUG|tests$))'
}
