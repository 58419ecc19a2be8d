#!/usr/bin/env bash
# Where the time goes. Shares are of CPU time, so they hold however busy the machine is.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

line_of() {
    grep -n -m 1 -F "$2" "$SOURCE_DIR/tests/programs/$1.cs" | cut -d : -f 1
}

# The split is random. At 100 Hz a run gives a hundred samples, and it takes 2500 for five points to be far outside chance.
for rate in $(is_quick_emulation || echo 100) 1000; do
    label="CpuSplit at $rate Hz"
    logs=()
    TIMEFORMAT='%U %S'
    for copy in $(seq "$([ "$EMULATOR" ] && echo 10 || echo 25)"); do
        logs+=("split-$copy.logprof")
        { time run mono "--profile=logprof:sample=$rate,lines,output=${logs[-1]}" "$programs/CpuSplit.exe"; } 2> cpu-seconds
        [ "$rate" = 100 ] || break
    done
    load "${logs[-1]}"
    ran_unharmed "done 188286268"
    [ "$EMULATOR" ] || between "sampled time is the process's CPU time" \
        "$(query "([.samples[].self_ns] | add) / 1e9 / ($(tr ' ' + < cpu-seconds))")" 0.9 1.1
    load "${logs[@]}"
    hot=$(row samples 'CpuSplit:Hot (uint,int)' .self_ns)
    cold=$(row samples 'CpuSplit:Cold (uint,int)' .self_ns)
    between "Hot has 75%" "$(jq -n "$hot / ($hot + $cold)")" 0.70 0.80
    [ "$EMULATOR" ] || # there, compiling what they run takes longer than that
        between "idle threads have under 1%" \
        "$(query '([.threads[] | select(.name | startswith("idle-")).cpu_ns] | add) / ([.threads[].cpu_ns] | add)')" 0 0.01
done

label=lines
load split-1.logprof
loop_line=$(line_of CpuSplit 'for (int i = 0; i < n')
is "a row has its file" "$(row samples 'CpuSplit:Hot (uint,int)' '.file | sub(".*/"; "")')" CpuSplit.cs
is "a row has its hottest line" "$(row samples 'CpuSplit:Hot (uint,int)' '.lines[0].line')" "$loop_line"
run mono --debug --profile=logprof:output=debug.logprof "$programs/SearchCallback.exe"
load debug.logprof
is "with mono --debug, a row has its file too" "$(row jit 'SearchCallback:Match (int&,int&)' '.file | sub(".*/"; "")')" SearchCallback.cs

if [ "$ARCH" = generic ]; then
    between "without a back end, stacks are marked as cut" "$(log=split-1.logprof share cpu '^\[stack cut\];' .)" 1 1
    done_testing
    exit
fi

load split-1.logprof
stack="CpuSplit:Main \(\) at CpuSplit.cs:$(line_of CpuSplit 'x = Hot(');CpuSplit:Hot \(uint,int\) at CpuSplit.cs:$loop_line"
like "stacks have lines" "$(folded cpu --lines)" "$stack [0-9]+"
like "the program's row has its line" "$(logprof report --section=cpu "$log")" "  CpuSplit:Hot \(CpuSplit.cs:$loop_line\)"
like "the plain ranking has lines" "$(logprof report --by-self "$log")" "CpuSplit:Hot \(uint,int\) \(starts at CpuSplit.cs:[0-9]+\)"$'\n'"[^:]* at CpuSplit.cs:$loop_line <- CpuSplit:Main at"

profile Callers sample=1000
ran_unharmed "done"
leaf='Callers:Leaf \(int\)$'
between "the deep caller has 40% of Leaf" "$(share cpu ":Deep \(int\);$leaf" "$leaf")" 0.33 0.47
between "the shallow caller has 30% of Leaf" "$(share cpu ":Main \(\);Callers:Shallow \(\);$leaf" "$leaf")" 0.23 0.37
provide_decoder logprof "$BUILD_DIR/logprof" # only an emulated one sees the emulated libc
between "a callback has 20% of Leaf, with the native frame in its place" \
    "$(share cpu ":Main \(\);Callers:Search \(\);[^;]*:lfind [^;]*;lfind;.*Callers:Compare [^;]*;$leaf" "$leaf")" 0.13 0.27
decode_quickly
between "a caller in the framework has 10% of Leaf" "$(share cpu ":Main \(\);System.Array:ForEach.*;Callers:Visit \(string\);$leaf" "$leaf")" 0.04 0.16
is "the deep stack has all its frames" "$(folded cpu | grep ':Deep (int);Callers:Leaf' | awk -F 'Callers:Deep' '{ print NF - 1 }' | sort -u)" 300
is "no stack of Leaf is cut" "$(weight cpu "^\[stack cut\].*$leaf")" 0
is "recursion counts once" "$(row samples 'Callers:Deep (int)' .total_ns)" "$(weight cpu Callers:Deep)"
at=" \(starts at Callers.cs:[0-9]+\)"
like "the tree leads from Main down to Leaf" "$(logprof report --section=tree "$log")" \
    "Callers:Main \(\)$at"$'\n'".*  Callers:Deep \(int\)$at"$'\n'"[^:]*  Callers:Leaf"
like "--by-total ranks Main at the top" "$(logprof report --section=cpu --managed --by-total --top=2 "$log")" "Callers:Main"
like "the inverted tree leads from Leaf up to Main" "$(logprof report --section=inverted "$log")" "method"$'\n'"[^:]*Callers:Leaf.*Callers:Shallow \(\)$at"$'\n'"[^:]*Callers:Main"
is "--managed leaves native frames out" "$(folded cpu --managed | grep -cE '(^|;)(lfind|[^;]*\+0x)')" 0

# QEMU delivers signals only between blocks of code, unless it takes single steps, which is slow.
is_quick_emulation || export QEMU_SINGLESTEP=1
variant=tiny profile Overheads sample=1000 tiny
unset QEMU_SINGLESTEP
ran_unharmed "done"
tiny='Overheads:(Guarded|Saving|Bare) '
between "there are samples in the tiny methods" "$(weight cpu "$tiny")" 1e8 1e10
is "prologues and epilogues lose no caller and gain none" \
    "$(folded cpu | grep -E "${tiny}[^;]*$" | grep -vE '^[^[].*:Main [^;]*;Overheads:Run [^;]*;Overheads:Guarded [^;]*(;Overheads:Saving [^;]*(;Overheads:Bare [^;]*)?)?$')" ""

variant=gc profile Overheads "" gc
ran_unharmed "done"
between "the collector's time shows as such" "$(share cpu '\[GC\]' .)" 0.6 1
between "the collector's time is beneath the method that called for it" "$(share cpu 'Overheads:Collect .*;\[GC\]' .)" 0.3 1

profile SlowStart sample=1000
between "the compiler's time shows as such" "$(share cpu ':Warm .*\[JIT\]' ':Warm ')" 0.5 1
between "a sleep takes no CPU time" "$(weight cpu 'Settings:.cctor')" 0 1e8

variant="sleep" profile Overheads sample=1000 sleep
ran_unharmed "slept"$'\n'"done"

variant=wall profile LockConvoy sample-real
ran_unharmed "contended 20"
if [ "$EMULATOR" ]; then
    between "wall samples cover the wait" "$(jq -n "$(weight wall '\[unknown\]$') / $(row locks Ledger .wait_ns)")" 0.8 20
    like "the report says why they have no stack" "$(query .notes)" "does not show where a blocked thread is"
    skip "the stack of a blocked thread" "QEMU does not show it"
else
    between "wall samples see the wait" "$(jq -n "$(weight wall 'LockConvoy:Read \(\)') / $(row locks Ledger .wait_ns)")" 0.8 1.2
    like "the report names the managed caller of the wait" "$(logprof report --section=wall "$log")" "<- LockConvoy:Read"
fi
between "an idle collector is not GC time" "$(weight wall '\[GC\]')" 0 2e8
between "CPU samples do not see the wait" "$(weight cpu 'LockConvoy:Read \(\)')" 0 1e8

if [ -z "$EMULATOR" ]; then # where signals come on time
    variant=idle profile Service sample-real < <(sleep 5)
    between "samples do not keep to one millisecond of their period" "$(logprof dump "$log" | awk '
        $3 == "wall_sample" && $4 == (one = one ? one : $4) { all++; if (++at[int($1 * 1000) % 10] > most) most++ }
        END { print most / all }')" 0.1 0.75
fi

soft_limit=$(ulimit -S -i)
ulimit -S -i 100 # each timer holds one queued signal
variant="too few timers" profile ThreadChurn ""
ulimit -S -i "$soft_limit"
exits_printing "the program" 0 "tickets 125000"
at_least "the threads without a timer are marked" "$(query '[.threads[] | select(.lacked_timer and (.name | startswith("crowd-")))] | length')" 150
like "the report names those threads" "$(query .notes)" "timers ran out.* threads went unsampled: "

label="native names"
# build_spinner FOLDER [FLAG]: a stripped library, and its symbols in FOLDER.debug.
build_spinner() {
    mkdir -p "$1"
    $CC -shared -fPIC -g -Wl,--build-id "${@:2}" "$SOURCE_DIR/tests/helpers/spinner.c" -o "$1/libspinner.so"
    "${OBJDUMP%objdump}objcopy" --only-keep-debug "$1/libspinner.so" "$1.debug"
    "${OBJDUMP%objdump}strip" "$1/libspinner.so"
}
build_spinner built
LD_LIBRARY_PATH+=:built variant=native profile Races "" native
like "short native threads are accounted for" "$(query '(.unsampled_ns + ([.samples[].self_ns] | add)) >= 5e8')" true

LD_LIBRARY_PATH+=:built variant=native profile Overheads "" native
# spinner_rows [REPORT_OPTION...]: the names of the library's busy functions.
spinner_rows() {
    load "$log" "$@"
    query '[.samples[] | select(.assembly == "libspinner.so" and .self_ns > 1e8) | .method] | sort | join(" ")'
}
private=$($NM built.debug | sed -nE 's/^0*(.*) t spin_privately/\1/p')
is "a function without a symbol is not given its neighbour's" "$(spinner_rows)" "libspinner.so+0x$private spin_visibly"

mkdir -p "root$PWD"
mv built "root$PWD"
build_spinner built -fstack-protector-all
like "another build's names are not used" "$(spinner_rows)" "^libspinner.so\+0x[0-9a-f]+ libspinner.so\+0x[0-9a-f]+$"
like "the report says that it is another build" "$(query .notes)" "libspinner.so is missing or is not the build"
is "--sysroot finds the right build" "$(spinner_rows --sysroot=root)" "libspinner.so+0x$private spin_visibly"

build_spinner built
id=$("${OBJDUMP%objdump}readelf" -n built/libspinner.so | sed -n 's/.*Build ID: //p')
install -D built.debug "root/usr/lib/debug/.build-id/${id:0:2}/${id:2}.debug"
is "a separate debug file names private functions" "$(spinner_rows --sysroot=root)" "spin_privately spin_visibly"

done_testing
