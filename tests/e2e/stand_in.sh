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

# run_medley DESCRIPTION: runs Medley with --profile=DESCRIPTION, which the stand-in serves.
run_medley() {
    label=$1
    rm -f output.mlpd
    run "${preload[@]}" mono "--profile=$1" "$programs/Medley.exe"
}

# real_report REPORT SED_PATTERN: what the pattern's group matches in that report of Mono's own mprof-report.
real_report() {
    checked mprof-report --verbose --traces --maxframes=40 "--reports=$1" "$log" | sed -nE "s/$2/\1/p" | xargs
}

# has_medley LOG: all three readers find in it what Medley did.
has_medley() {
    log=$1
    run mprof-report --traces --verbose "$log"
    exits mprof-report 0
    says_nothing mprof-report
    is "mprof-report finds every definition" "$(grep -iE 'unmatched|unresolved class|unknown method|not found' <<< "$out")" ""
    is "objects are counted" "$(real_report alloc '^ *[0-9]+ +([0-9]+) +[0-9]+ Bead$')" 1000
    is "objects have their bytes" "$(real_report alloc '^ *([0-9]+) +[0-9]+ +[0-9]+ Bead$')" 24000
    like "objects have their stacks" "$out" $'24000 bytes from:\n'
    is "calls are counted" "$(real_report call '.* ([0-9]+) Medley:Descend .*')" 12
    is "collections are counted, with that of shutdown" "$(real_report gc '.*Gen1 collections: ([0-9]+),.*')" 4
    is "the wait for a lock is counted" "$(real_report monitor '.*Lock contentions: (.*)')" 1
    is "the end of that wait is counted" "$(real_report monitor '.*Lock acquired: (.*)')" 1
    is "each heap shot has the live objects" "$(real_report heapshot '^\t +[0-9]+ +([0-9]+) +24 Bead.*')" "600 600 600"
    is "the program's threads are listed" "$(real_report thread '.*name: "(|Main|maker|waiter)"$' | xargs -n 1 | sort | xargs)" "Main maker waiter"
    is "every thread has a name" "$(checked mprof-report --reports=thread "$log" | grep -c '""')" 0
    run "$system_mono" ReadMlpd.exe "$log"
    exits "the managed reader" 0
    says_nothing "the managed reader"
    is "the managed reader sees every allocation" "$(sed -n 's/^AllocationEvent //p' <<< "$out")" "$(real_report alloc '.* in ([0-9]+) objects')"
    load "$log"
    is "logprof report exits with 0" "$load_status" 0
    is "logprof sees every object with its whole stack" \
        "$(folded alloc-count | sed -nE 's/.*\[lambda 0[^]]*\] \(\)(;Medley:Descend \(int\)){12};Medley:MakeBeads \(\);Bead //p')" 1000
    like "logprof finds the path from the root" "$(heap --why=Bead '.paths[0].path')" '^static Medley.kept -> .*list of 600'
}

# Checks that the last run of Medley ended as it does unprofiled.
ran_in_silence() {
    exits "the program" 0
    prints_nothing "the program"
    says_nothing "the program"
}

run_medley log:alloc,calls,callspec=program,legacy,heapshot,sample,jit
ran_in_silence
has_medley output.mlpd
is "an exception's address leads to its class" "$(row exceptions System.FormatException .count)" 5
is "a lock's address leads to its class" "$(row locks Gate .contentions)" 1
is "a live object's address leads to its stack" "$(heap --why=Bead '.allocated_by[0].stacks[0].frames[0]')" "Medley:MakeBeads ()"

label="export"
LD_LIBRARY_PATH=$BUILD_DIR/module mono -O=-aot --profile=logprof:alloc,callspec=program,heapshot,counter,gchandle,output=own.log "$programs/Medley.exe"
run logprof export -o export.mlpd own.log
exits "logprof export" 0
is "it says nothing but where samples lack frames or names" "$(grep -vE 'outer frames|frames .*have no names' <<< "$err")" ""
has_medley export.mlpd
head -c 3000 own.log | logprof export -o cut.mlpd - 2> /dev/null
run logprof check cut.mlpd
exits_showing "checking the export of a cut log" 3 "cut short"
run logprof export -o filtered.mlpd --thread=maker own.log
exits_saying "an export with a filter" 2 "unfiltered"

label=LogProfiler
run "${preload[@]}" mono --profile=log:nodefaults,calls,callspec=M:Steer:Descend,heapshot=5gc Steer.exe
exits_printing "a program that reads and changes every setting" 0 $'True 32 32 100 Collections 5 None 100 False\nchanged'
says_nothing "a program that reads and changes every setting"
load output.mlpd
is "allocations are recorded while they are on" "$(row allocations Wanted .count)" 300
is "allocations are not recorded while they are off" "$(row allocations Unwanted .count)" ""
is "stacks follow the setting for frames" "$(weight alloc-count ':Main \(\);.*;Wanted$')" 200
is "throws follow their setting" "$(real_report exception '.*Throws: (.*)')" 7
is "catch clauses follow their setting" "$(real_report exception '.*catch clauses: (.*)')" 7
is "calls follow their setting" "$(row calls 'Steer:Descend (int)' .calls)" 13
between "samples follow their setting" "$(real_report sample '^\t *([0-9]+) .* Steer:Spin .*')" 5 1000
is "a heap shot is taken on request" "$(query '[.heapshots[].classes[] | select(.class == "Kept").count]')" "[40]"

# What follows does not depend on the CPU.
[ -z "$EMULATOR" ] || { done_testing; exit; }

# The kinds of event in output.mlpd, by Mono's own reader.
event_kinds() {
    checked mprof-report --reports=stats output.mlpd | awk '
        BEGIN { split("ALLOC_BT alloc ALLOC_NO_BT bare GC_EVENT gc GC_MOVE move GC_HANDLE_CREATED_BT handle " \
                      "GC_FINALIZE_OBJECT_START finalizer ENTER calls THROW_BT throw MONITOR_BT lock HEAP_END shot HEAP_ROOT root " \
                      "SAMPLE_COUNTERS counter JITHELPER jit", words)
                for (i = 1; i in words; i += 2) names["TYPE_" words[i]] = words[i + 1] }
        $2 in names { print names[$2] }' | sort | xargs
}

while read -r description expected; do
    run_medley "$description"
    ran_in_silence
    is "the log has just the kinds of event that were asked for" "$(event_kinds)" "$expected"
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
    run_medley "log:nodefaults,$options"
    exits "the program" 0
    says_nothing "the program"
    is "the report $report shows the option's effect" "$(real_report "$report" "$pattern")" "$expected"
done << 'END'
heapshot=2gc heapshot .*Heap.shot.([0-9]+).at.* 0 1
calls,callspec='T:Medley,-M:Medley:Main,-M:Medley:WaitForLock',calldepth=4 call .*\s([0-9]+)\sMedley:Descend.* 4
zip,gcalloc alloc ^\s*24000\s+([0-9]+).*Bead$ 1000
gc header .*(Server.listening).*
END
run_medley log:nodefaults,gcalloc,maxframes=2
like "stacks keep two frames" "$(mprof-report --traces --reports=alloc output.mlpd)" $'24000 bytes from:\n\t\tMedley:Descend \\(int\\)\n\t\tMedley:MakeBeads \\(\\)\n '
run_medley log:zip
succeeds "the log is gzipped" gzip -t output.mlpd

# sampled_time FILTER: the weight of the samples in output.mlpd that pass it.
sampled_time() {
    logprof export --format=folded "$1" output.mlpd 2> /dev/null | awk '{ sum += $NF } END { printf "%.0f", sum }'
}

for option in sample=cycles/500 sample-real=500 sampling-real; do
    label=$option
    run "${preload[@]}" mono "--profile=log:$option" "$BUILD_DIR/tests/workloads/calls.exe" 40
    is "samples find the busy method" "$(real_report sample '^\t *[0-9]+ +[0-9.]+ .*(Fib).*')" Fib
    # The finalizer thread sleeps, but for a few milliseconds. If it has no sample, the export fails for lack of data.
    sleeping_share=$(jq -n "$(may_fail sampled_time --thread=Finalizer) / $(sampled_time --name=Fib)")
    if [[ $option = *real* ]]; then
        at_least "by the wall clock, a sleeping thread is sampled like a busy one" "$sleeping_share" 0.501
    else
        between "by CPU time, a sleeping thread is hardly sampled" "$sleeping_share" 0 0.099
    fi
done

for option in bogus gc,nodefaults coverage nodefaults,nocalls nodefaults,sampling-real port sample=0 heapshot=0gc maxframes=x; do
    run_medley "log:$option,monitor"
    exits_saying "an option that is ignored" 0 "^logprof: .*${option#*,}.* is ignored"
    like "the other option holds" " $(event_kinds)" " lock"
done
run_medley log:help
exits_showing "the list of options" 0 "^Usage: .*heapshot-on-shutdown"

mkdir names
for form in plain +pid - %p-%t-%% %n%%; do
    run_medley "log:output=$([[ $form = +* ]] && echo +)names/${form#+}"
done
label=output
like "each form of a file's name is expanded as Mono does" "$(cd names && LC_ALL=C && echo ./*)" '^./%n%% ./- ./[0-9]+-[0-9]{14}-% ./pid.[0-9]+ ./plain$'
run_medley "log:nodefaults,gc,output=|cat > output.mlpd"
is "the command gets the log" "$(event_kinds)" gc
label=descriptor
"${preload[@]}" mono --profile=log:nodefaults,monitor,output=#5 "$programs/Medley.exe" 5> output.mlpd
is "the descriptor gets the log" "$(event_kinds)" lock
run_medley log:report,alloc,zip
like "the report is printed" "$out" '24000 +1000 +24 Bead'
is "no log is left" "$(compgen -G 'output.*')" ""
run_medley "log:report,alloc,output=\"it's here\""
prints_nothing "the program"
like "the report is written to the output" "$(cat "it's here")" '^.Mono log profiler data.*24 Bead'
run_medley log:output=/dev/full
exits_saying "a full disk" 0 "^logprof: cannot write to /dev/full"
label="a host that closes the log"
run "${preload[@]}" mono --profile=log:nodefaults,gcalloc "$programs/Medley.exe" close
exits_printing "the program" 0 closed
says_nothing "the program"
is "no object is lost" "$(real_report alloc '^\s*24000\s+([0-9]+).*Bead$')" 1000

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
    is "the program exits with 0" $? 0
    if [[ $options != *port* ]]; then
        is "nothing listens" "$address" ""
        continue
    fi
    is "it listens on loopback, at the port that the header gives" "$address" "$(printf 0100007F:%04X "$(real_report header '.*listening on: (.*)')")"
    is "it takes a shot on command" "$(real_report heapshot '^\t +[0-9]+ +([0-9]+) +24 Bead.*')" 600
done

label=preloaded
run "${preload[@]}" sh -c 'grep -c -e libunwind -e liblogprof /proc/$$/maps'
is "a child that is not Mono gets no other library" "$out" 0
says_nothing "a child that is not Mono"
mkdir linked
ln -s "$stand_in" linked/
run env "LD_PRELOAD=$PWD/linked/libmono-profiler-log.so" mono --profile=log "$programs/Medley.exe"
is "it works through a link" "$(real_report thread '.*(logprof).*')" logprof

done_testing
