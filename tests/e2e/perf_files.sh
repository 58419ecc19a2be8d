#!/usr/bin/env bash
# The files for perf, field by field. od and awk, on the build machine, are the independent reader.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_part mono
provide logprof-stub "$BUILD_DIR/logprof-stub"

run logprof-stub --profile=logprof:jitdump,perfmap,output=stub.logprof demo
load stub.logprof
pid=$(query '.logs[0].pid')
dump=jit-$pid.dump
mv "/tmp/perf-$pid.map" .
exits "the stub" 0
says_nothing "the stub"

# The stub's own ELF header says which byte order and machine to expect.
endian=$([ "$(od -A n -t u1 -j 5 -N 1 "$BUILD_DIR/logprof-stub")" -eq 2 ] && echo big || echo little)
# numbers SIZE OFFSET COUNT [FILE]
numbers() {
    od -A n -v --endian="$endian" -t "u$1" -j "$2" -N $(($1 * $3)) "${4:-$dump}" | xargs
}
is "the header has the magic number" "$(numbers 4 0 1)" $((0x4A695444))
is "the header has the version" "$(numbers 4 4 1)" 1
is "the header has its size" "$(numbers 4 8 1)" 40
is "the header has the machine" "$(numbers 4 12 1)" "$(numbers 2 18 1 "$BUILD_DIR/logprof-stub")"
is "the header's padding is zero" "$(numbers 4 16 1)" 0
is "the header has the process id" "$(numbers 4 20 1)" "$pid"
is "the header has no flags" "$(numbers 8 32 1)" 0
is "the first record is unwinding information" "$(numbers 4 40 1)" 4
is "that record has its size" "$(numbers 4 44 1)" 60
is "that record has the sizes of its parts" "$(numbers 8 56 3)" "20 20 0"
is "that record starts an .eh_frame_hdr" "$(numbers 1 80 4)" "1 27 3 59"

read -r address size < <(logprof dump "$log" | sed -nE 's/.* jit method="App:Main.* address=(\w+) size=(\w+).*/\1 \2/p')
name="App:Main ()"
is "the second record is a load" "$(numbers 4 100 1)" 0
is "the load has its size" "$(numbers 4 104 1)" $((56 + ${#name} + 1 + size))
is "the load has the process id" "$(numbers 4 116 1)" "$pid"
is "the load has the thread id" "$(numbers 4 120 1)" "$pid"
is "the load has the virtual address" "$(numbers 8 124 1)" $((address))
is "the load has the code's address" "$(numbers 8 132 1)" $((address))
is "the load has the code's size" "$(numbers 8 140 1)" "$size"
is "the load has the first index" "$(numbers 8 148 1)" 1
is "the load has the method's name" "$(tail -c +157 "$dump" | head -c $((${#name} + 1)) | tr '\0' '$')" "$name\$"
[ "$ARCH" = generic ] || is "the load has the method's code" "$(od -A n -v -t x1 -j $((157 + ${#name})) -N "$size" "$dump" | xargs)" \
    "$(grep -oE '0x[0-9A-F]{2},' "$SOURCE_DIR/arch/$ARCH/stub_code.c" | cut -c 3-4 | tr A-F a-f | xargs)"
between "times rise" "$(($(numbers 8 108 1) - $(numbers 8 24 1)))" 1 6e10
last_record=$(($(stat -c %s "$dump") - 16))
is "the last record is a close" "$(numbers 4 $last_record 1)" 3
is "the close has its size" "$(numbers 4 $((last_record + 4)) 1)" 16

# every_field_agrees FILE: leaves our reading of it in `dumped`.
every_field_agrees() {
    logprof dump "$1" > dumped
    od -A n -v -t u1 "$1" | checked awk -f "$SOURCE_DIR/tests/lib/jitdump.awk" > expected-fields
    LC_ALL=C awk -F '"' 'NR > 1 { print $1 (NF > 1 ? length($2) : "") }' dumped > fields
    same_file "logprof dump and the independent reader agree on every field" fields expected-fields
}

every_field_agrees "$dump"
like "logprof dump gives the byte order" "$(cat dumped)" "byte_order=\"$endian\""
like "logprof dump gives the load" "$(cat dumped)" "load .* address=$address size=$size index=1 name=\"App:Main \(\)\""
read -r old index < <(sed -nE 's/^load .* address=(\w+) .* index=(\w+) name="App:Hot.*/\1 \2/p' dumped)
new=$(grep ' App:Hot' "perf-$pid.map" | tail -n 1 | cut -d ' ' -f 1)
like "a move has the method's old and new addresses" "$(grep ^move dumped)" "vma=0x$new from=$old to=0x$new size=$size index=$index$"
like "the perf map starts with the first method" "$(head -n 1 "perf-$pid.map")" "^$(printf '%x %x' "$address" "$size") App:Main \(\)$"
run logprof check "$dump"
exits_showing "logprof check on the stub's dump" 0 "^$dump: a usable jitdump file with [0-9]+ pieces of code$"
if [ -x "${NATIVE_LOGPROF:-}" ]; then
    checked "$NATIVE_LOGPROF" dump "$dump" > dumped-natively
    same_file "the build machine reads the same" dumped-natively dumped
fi

# in_place_of_dump COMMAND: runs the stub after COMMAND has put something at "$path".
in_place_of_dump() {
    run sh -c 'path=jit-$$.dump; map=/tmp/perf-$$.map; echo $map > map-name; '"$1"'
        exec logprof-stub --profile=logprof:jitdump,perfmap,output=stub.logprof demo'
    rm -f "$(cat map-name)"
}
echo precious > victim
in_place_of_dump 'ln -s victim $path; ln -s "$PWD/victim" $map'
exits "with links in their place" 0
is "links are not followed" "$(cat victim)" precious
is "a message tells of each link" "$(grep -c 'cannot create .*File exists' <<< "$err")" 2
in_place_of_dump 'ln victim $path'
exits "with an old file of our own" 0
says_nothing "with an old file of our own"
is "an old file of our own is replaced, not written over" "$(cat victim)" precious
if [ "$(id -u)" -eq 0 ]; then
    in_place_of_dump 'echo theirs > $path; chown 12345 $path; ln $path theirs'
    exits_saying "with another user's file" 0 "^logprof: cannot create"
    is "another user's file is not written over" "$(cat theirs)" theirs
    is "another user's file is not removed" "$(stat -c %h theirs)" 2
else
    skip "another user's file is left alone" "only root can make one"
fi

if [ "$MONO" ] && [ "$MCS" ]; then
    rm -f jit-*.dump
    profile SearchCallback jitdump,lines
    ran_unharmed "matches tried 5000"
    run logprof check jit-*.dump
    exits_showing "logprof check on Mono's dump" 0 "^jit-[0-9]+.dump: a usable jitdump file"
    every_field_agrees jit-*.dump
    like "a method has its first line" \
        "$(awk '/^debug_info/ { getline first } /name="SearchCallback:Match \(int/ { print first }' dumped)" \
        " line=$(grep -n 'Sink = new Visit' "$SOURCE_DIR/tests/programs/SearchCallback.cs" | cut -d : -f 1) "
    like "lines come before their code" "$(grep -B 2 'name="SearchCallback:Match (int' dumped | xargs)" \
        "^line address=.* file=.*SearchCallback.cs unwinding_info .* load "
    like "trampolines are named" "$(grep -o '"(trampoline) [a-z ]*' dumped | sort -u | xargs -d '\n')" "exception handling.*first call"
    if [ "$EMULATOR" ]; then
        skip "trampolines from before the module was loaded are named" "QEMU's list of mappings may hide them"
    else
        like "trampolines from before the module was loaded are named" "$(cat dumped)" '"\(trampoline\) runtime"'
    fi
fi

label="other writers"
samples=$SOURCE_DIR/../shared/samples
# sample FILE STATUS PATTERN
sample() {
    [ -f "$samples/$1" ] || { skip "$1" "the sample files are not here"; return; }
    run logprof check "$samples/$1"
    exits_showing "$1" "$2" "$3"
}
sample jitdump/mono68.dump 0 "20 pieces"
sample jitdump/dotnet10.dump 0 "15 pieces"
sample jitdump/node20.dump 0 "do not reach both ends.* 6 pieces"
sample jitdump/node20-bad-filenames.dump 3 "file name is garbage.* 2 pieces"
sample jitdump/dotnet10-truncated.dump 3 "byte 427: the last record is cut short.* 1 piece"
sample perfmap/mono68.map 0 "127 pieces"
sample perfmap/dotnet10.map 0 "218 pieces"
sample perfmap/node20.map 0 "95 pieces"

done_testing
