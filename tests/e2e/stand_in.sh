#!/usr/bin/env bash
# MLPD from the stand-in for Mono's profiler and from the export, as Mono's own two readers see it.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
need_mono
need_tool mprof-report
need_tool socat
decode_quickly
stand_in=$BUILD_DIR/module/compat/libmono-profiler-log.so
for source in helpers/ReadMlpd programs/Steer; do
    "$MCS" -r:Mono.Profiler.Log "-out:${source#*/}.exe" "$SOURCE_DIR/tests/$source.cs" > /dev/null ||
        skip_all "Mono.Profiler.Log.dll is not installed"
done
unset LD_LIBRARY_PATH
system_mono=$(command -v -p mono || echo mono) # the one under test may be emulated, or too old to read version 17
preload=(env "$([ -z "$EMULATOR" ] || echo QEMU_SET_ENV=)LD_PRELOAD=$stand_in")

# medley DESCRIPTION
medley() {
    label=$1
    rm -f output.mlpd
    run "${preload[@]}" mono "--profile=$1" "$programs/Medley.exe"
}

# theirs REPORT SED_PATTERN: what its group matches.
theirs() {
    mprof-report --verbose --traces --maxframes=40 "--reports=$1" "$log" | sed -nE "s/$2/\1/p" | xargs
}

has_medley() {
    log=$1
    run mprof-report --traces --verbose "$log"
    is "mprof-report has no complaint" "$status $err $(grep -ciE 'unmatched|unresolved class|unknown method|not found' <<< "$out")" "0  0"
    is "allocations" "$(theirs alloc '^ *([0-9]+ +[0-9]+) +[0-9]+ Bead$')" "24000 1000"
    like "their stacks" "$out" $'24000 bytes from:\n'
    is "calls" "$(theirs call '.* ([0-9]+) Medley:Descend .*')" 12
    is "collections, with that of shutdown" "$(theirs gc '.*Gen1 collections: ([0-9]+),.*')" 4
    is "locks" "$(theirs monitor '.*Lock (contentions: .*)') $(theirs monitor '.*Lock (acquired: .*)')" "contentions: 1 acquired: 1"
    is "heap shots" "$(theirs heapshot '^\t +[0-9]+ +([0-9]+) +24 Bead.*')" "600 600 600"
    is "threads" "$(theirs thread '.*name: "(|Main|maker|waiter)"$' | xargs -n 1 | sort | xargs)" "Main maker waiter"
    is "every thread has a name" "$(mprof-report --reports=thread "$log" | grep -c '""')" 0
    run "$system_mono" ReadMlpd.exe "$log"
    is "the managed reader gets to the end" "$status $err $(sed -n 's/^AllocationEvent //p' <<< "$out")" \
        "0  $(theirs alloc '.* in ([0-9]+) objects')"
    load "$log"
    is "so does ours" "$? $(folded alloc-count | sed -nE 's/.*m__0 \(\)(;Medley:Descend \(int\)){12};Medley:MakeBeads \(\);Bead //p')" "0 1000"
    like "to the root" "$(logprof heap --json --why=Bead "$log" | jq -r '.paths[0].path')" '^static Medley.kept -> .*list of 600'
}

medley log:alloc,calls,callspec=program,legacy,heapshot,sample,jit
is "the program is unharmed" "$status [$out] [$err]" "0 [] []"
has_medley output.mlpd
is "addresses lead from objects to their classes and stacks" \
    "$(row exceptions System.FormatException .count) $(row locks Gate .contentions) $(logprof heap --json --why=Bead "$log" | jq -r '.allocated_by[0].stacks[0].frames[0]')" \
    "5 1 Medley:MakeBeads ()"

label="export"
LD_LIBRARY_PATH=$BUILD_DIR/module mono -O=-aot --profile=logprof:alloc,callspec=program,heapshot,counter,gchandle,output=own.log "$programs/Medley.exe"
run logprof export -o export.mlpd own.log
is "says nothing but where samples lack frames or names" "$status $(grep -vE 'outer frames|frames .*have no names' <<< "$err")" "0 "
has_medley export.mlpd
head -c 3000 own.log | logprof export -o cut.mlpd - 2> /dev/null
run logprof check cut.mlpd
like "of a cut log is not whole" "$status $out" "^3 .*cut short"
run logprof export -o filtered.mlpd --thread=maker own.log
like "refuses a filter" "$status $err" "^2 .*unfiltered"

label=LogProfiler
run "${preload[@]}" mono --profile=log:nodefaults,calls,callspec=M:Steer:Descend,heapshot=5gc Steer.exe
is "reads and changes every setting" "$status $out [$err]" $'0 True 32 32 100 Collections 5 None 100 False\nchanged []'
load output.mlpd
is "allocations follow" "$(row allocations Wanted .count) [$(row allocations Unwanted .count)]" "300 []"
is "so do frames" "$(weight alloc-count ':Main .*;Wanted$')" 200
is "exceptions and calls" "$(theirs exception '.*Throws: (.*)') $(theirs exception '.*catch clauses: (.*)') $(row calls 'Steer:Descend (int)' .calls)" "7 7 13"
between "samples" "$(theirs sample '^\t *([0-9]+) .* Steer:Spin .*')" 5 1000
is "a heap shot on request" "$(query '[.heapshots[].classes[] | select(.class == "Kept").count]')" "[40]"

# What follows does not depend on the CPU.
[ -z "$EMULATOR" ] || { done_testing; exit; }

# The kinds of event in output.mlpd, by Mono's own reader.
kinds() {
    mprof-report --reports=stats output.mlpd | awk '
        BEGIN { split("ALLOC_BT alloc ALLOC_NO_BT bare GC_EVENT gc GC_MOVE move GC_HANDLE_CREATED_BT handle " \
                      "GC_FINALIZE_OBJECT_START finalizer ENTER calls THROW_BT throw MONITOR_BT lock HEAP_END shot HEAP_ROOT root " \
                      "SAMPLE_COUNTERS counter JITHELPER jit", words)
                for (i = 1; i in words; i += 2) names["TYPE_" words[i]] = words[i + 1] }
        $2 in names { print names[$2] }' | sort | xargs
}

while read -r description expected; do
    medley "$description"
    is "records that, in silence" "$status $out$err$(kinds)" "0 $expected"
done << 'END'
log
log:nodefaults
log:debug,nocalls,maxsamples=10 counter throw
log:noexception,nocounters
log:nodefaults,exception throw
log:nodefaults,monitor lock
log:nodefaults,gc gc
log:nodefaults,gcalloc alloc
log:nodefaults,gcmove move
log:nodefaults,gcroot
log:gcroot,nocounter root throw
log:nodefaults,gchandle handle
log:nodefaults,finalization finalizer
log:nodefaults,counter counter
log:nodefaults,counters counter
log:nodefaults,jit jit
log:nodefaults,alloc alloc gc move
log:alloc alloc counter gc move root throw
log:nodefaults,nogcmove,alloc,nogc alloc
log:nodefaults,legacy counter finalizer gc handle lock move throw
log:legacy,nolegacy,jit,nojit
log:nodefaults,gcalloc,maxframes=0 bare
log:nodefaults,calls calls
log:calls,nocalls,nolegacy calls
log:nodefaults,callspec=program
log:nodefaults,heapshot gc root shot
log:heapshot counter gc move root shot throw
log:nodefaults,heapshot,noalloc root shot
log:nodefaults,heapshot=ondemand gc
log:nodefaults,heapshot=10ms gc root shot
log:nodefaults,heapshot-on-shutdown gc root shot
log:NoDefaults,GC gc
END

log=output.mlpd
while read -r options report pattern expected; do
    medley "log:nodefaults,$options"
    is "has that effect" "$status $err$(theirs "$report" "$pattern")" "0 $expected"
done << 'END'
heapshot=2gc heapshot .*Heap.shot.([0-9]+).at.* 0 1
calls,callspec='T:Medley,-M:Medley:Main,-M:Medley:WaitForLock',calldepth=4 call .*\s([0-9]+)\sMedley:Descend.* 4
zip,gcalloc alloc ^\s*24000\s+([0-9]+).*Bead$ 1000
gc header .*(Server.listening).*
END
medley log:nodefaults,gcalloc,maxframes=2
like "keeps that many" "$(mprof-report --traces --reports=alloc output.mlpd)" $'24000 bytes from:\n\t\tMedley:Descend \\(int\\)\n\t\tMedley:MakeBeads \\(\\)\n '
medley log:zip
is "is gzip" "$(gzip -t < output.mlpd && echo yes)" yes

for option in sample=cycles/500 sample-real=500 sampling-real; do
    label=$option
    run "${preload[@]}" mono "--profile=log:$option" "$BUILD_DIR/tests/workloads/calls.exe" 40
    # The finalizer thread does use a few milliseconds of CPU. By the wall clock it has at least as much as Fib.
    sleepers=$(for filter in --thread=Finalizer --name=Fib; do
        logprof export --format=folded $filter output.mlpd 2> /dev/null | awk '{ sum += $NF } END { printf "%.0f ", sum }'
    done | awk '{ print ($2 == 0 ? "no busy thread" : $1 > $2 / 2 ? "some" : $1 < $2 / 10 ? 0 : "unclear: " $0) }')
    is "finds the busy method, and sleeping threads only by the wall clock" \
        "$(theirs sample '^\t *[0-9]+ +[0-9.]+ .*(Fib).*') $sleepers" "Fib $([[ $option = *real* ]] && echo some || echo 0)"
done

for option in bogus gc,nodefaults coverage nodefaults,nocalls nodefaults,sampling-real port sample=0 heapshot=0gc maxframes=x; do
    medley "log:$option,monitor"
    like "gives a warning, and the rest holds" "$status $err $(kinds)" "^0 logprof: .*${option#*,}.* is ignored.* lock"
done
medley log:help
like "prints the options" "$status $out" "^0 Usage: .*heapshot-on-shutdown"

mkdir names
for form in plain +pid - %p-%t-%% %n%%; do
    medley "log:output=$([[ $form = +* ]] && echo +)names/${form#+}"
done
label=output
like "names" "$(cd names && LC_ALL=C && echo ./*)" '^./%n%% ./- ./[0-9]+-[0-9]{14}-% ./pid.[0-9]+ ./plain$'
medley "log:nodefaults,gc,output=|cat > output.mlpd"
is "writes there" "$(kinds)" gc
label=descriptor
"${preload[@]}" mono --profile=log:nodefaults,monitor,output=#5 "$programs/Medley.exe" 5> output.mlpd
is "writes there" "$(kinds)" lock
medley log:report,alloc,zip
like "prints the report" "$out $(echo output.*)" '24000 +1000 +24 Bead.* output.\*$'
medley "log:report,alloc,output=\"it's here\""
like "writes the report" "$out$(cat "it's here")" '^.Mono log profiler data.*24 Bead'
medley log:output=/dev/full
like "does no harm" "$status $err" "^0 logprof: cannot write to /dev/full"
label="a host that closes the log"
run "${preload[@]}" mono --profile=log:nodefaults,gcalloc "$programs/Medley.exe" close
is "loses nothing" "$status $out $err$(theirs alloc '^\s*24000\s+([0-9]+).*Bead$')" "0 closed 1000"

# listening PID: its TCP addresses, as the kernel has them.
listening() {
    find "/proc/$1/fd" -lname 'socket:*' -printf '%l\n' | tr -dc '0-9\n' |
        awk 'FILENAME == "-" { ours[$1]; next } $10 in ours && $4 == "0A" { print $2 }' - /proc/net/tcp*
}

for options in nodefaults,heapshot=ondemand nodefaults,port=0; do
    label=$options
    coproc "${preload[@]}" mono "--profile=log:$options" "$programs/Medley.exe" wait
    pid=$COPROC_PID
    read -r -u "${COPROC[0]}"
    address=$(listening "$pid")
    [ -z "$address" ] || printf 'nonsense\nheapshot\r\n' | socat -t 5 - "TCP:127.0.0.1:$((16#${address#*:}))"
    echo >&"${COPROC[1]}"
    wait "$pid"
    if [[ $options != *port* ]]; then
        is "nothing listens" "$address" ""
        continue
    fi
    is "listens on loopback, as the header says" "$address" "$(printf 0100007F:%04X "$(theirs header '.*listening on: (.*)')")"
    is "takes a shot on command" "$(theirs heapshot '^\t +[0-9]+ +([0-9]+) +24 Bead.*')" 600
done

label=preloaded
run "${preload[@]}" sh -c 'grep -c -e libunwind -e liblogprof /proc/$$/maps'
is "a child that is not Mono runs, and gets no other library" "$out $err" "0 "
mkdir linked
ln -s "$stand_in" linked/
run env "LD_PRELOAD=$PWD/linked/libmono-profiler-log.so" mono --profile=log "$programs/Medley.exe"
is "it works through a link" "$(theirs thread '.*(logprof).*')" logprof

done_testing
