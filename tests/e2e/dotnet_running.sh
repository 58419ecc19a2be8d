#!/usr/bin/env bash
# On .NET: sampling, endings, refusals, control and perf's files.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/dotnet.sh
. "$SOURCE_DIR/tests/lib/dotnet.sh"
# shellcheck source=tests/lib/symbols.sh
. "$SOURCE_DIR/tests/lib/symbols.sh"
need_dotnet_profiling

profile_dotnet CpuSplit sample=1000,lines
ran_unharmed "done 188286268"
hot=$(row samples 'CpuSplit:Hot (uint,int)' .self_ns)
between "Hot has 75%" "$(jq -n "$hot / ($hot + $(row samples 'CpuSplit:Cold (uint,int)' .self_ns))")" 0.70 0.80
between "idle threads have under 1%" \
    "$(query '([.threads[] | select(.name | startswith("idle-")).cpu_ns] | add) / ([.threads[].cpu_ns] | add)')" 0 0.01
is "the loop is the hottest line" "$(row samples 'CpuSplit:Hot (uint,int)' '.lines[0].line')" \
    "$(grep -n -m 1 -F 'for (int i = 0; i < n' "$SOURCE_DIR/tests/programs/CpuSplit.cs" | cut -d : -f 1)"
if [ "$ARCH" = x86_64 ]; then
    is "stacks are whole, from the C library down" "$(weight cpu '__libc_start_main;.*;CpuSplit:Main \(\);CpuSplit:Hot \(uint,int\)$')" "$hot"
    DOTNET_TieredCompilation=0 profile_dotnet Callers sample=1000
    like "precompiled frames are named" "$(folded cpu)" ';Callers:Main \(\);System.Array:ForEach<T_REF> \([^;]*\);Callers:Visit \(string\)'
    is "precompiled methods are not listed as compiled" "$(query '[.jit[].method | select(contains("Array:ForEach"))]')" "[]"
    DOTNET_TieredCompilation=0 profile_dotnet CoreStacks sample=5000 spin
    between "a frame of several pages keeps its callers" "$(share cpu ':Main .*:Spin \(\);CoreStacks:Wide \(int\)$' ':Wide \(int\)$')" 1 1
    between "the stubs of interface calls keep their callers" \
        "$(share cpu '^\[stack cut\];\(trampoline\) runtime$' ':Spin \(\);CoreStacks:Dispatch \(\);\(trampoline\) runtime$')" 0 0.25
fi

variant="sampled during faults" profile_dotnet CoreStacks noexception,sample=5000,sample-real=5000 fault
ran_unharmed "done"
if [ "$ARCH" = generic ]; then # only the innermost frame is known
    between "sampling goes on after the faults" "$(weight wall 'CoreStacks:Wide ')" 1e7 100e9
else
    between "sampling goes on after the faults" "$(weight wall 'CoreStacks:Spin ')" 0.3e9 100e9
fi

if [ "$ARCH" = x86_64 ]; then
    : > "$scratch/out"
    variant=idle profile_dotnet Service sample-real < <(await test -s "$scratch/out" && sleep 1) # once it has printed its id
    between "a blocked thread's stack is whole, though its frame pointer is not known" \
        "$(share wall '__libc_start_main;.*;Service:Main .*ReadLine.*SystemNative_Read' 'SystemNative_Read')" 0.99 1
fi

# The map is made up, but has the signature of the image that the runtime loaded.
label="perf map"
read -r signature < <(query '.images[] | select(.name == "System.Private.CoreLib") | .perf_map.signature')
mkdir maps
r2r_map "$signature" '00100000 20 Made::Up()' > maps/System.Private.CoreLib.ni.r2rmap
address=$(logprof dump "$log" | grep -m 1 ' image_load .*System.Private.CoreLib' | grep -o 'address=0x[0-9a-f]*')
is "a matching map's methods are where the image was loaded" "$(logprof symbols --perf-map --symbols=maps "$log" 2> /dev/null)" \
    "$(printf '%x 20 Made::Up()' $((${address#*=} + 0x100000)))"

for ending in return:0 exit:7 throw:134 term:143 kill:137; do
    variant=${ending%:*} may_crash profile_dotnet SuddenEnd alloc "${ending%:*}"
    exits_printing "the program" "${ending#*:}" "orders 5000"
    is "every Order is in the log" "$(weight alloc-count ':TakeOrders \(\);Order$')" 5000
    is "the log is complete unless the program was killed" "$(query .complete)" "$([ "${ending%:*}" != kill ] && echo true || echo false)"
    is "no event is lost" "$(query .lost_events)" 0
done

profile_dotnet Deadlock ""
is "the list of deadlocked threads is right" "$(query '.open | map([.thread, .lock.class, first(.lock.frames[] | select(test("Deadlock")))] | join(" ")) | sort[]')" \
    "auditor Ledger Deadlock:Audit ()"$'\n'"teller Vault Deadlock:Deposit ()"

label=
for option in gcmove gcroot gchandle finalization counter; do
    run logprof record -o refused.logprof -e "$option" -- dotnet CpuSplit.dll
    refused "the option $option" 2 "^logprof: \.NET [0-9.]+ cannot serve the option '$option'; leave it out$"
    is "the option $option leaves no file" "$(compgen -G 'refused*')" ""
done
build_on_dotnet Service
DOTNET_EnableDiagnostics=0 run logprof record -- dotnet Service.dll < /dev/null
exits_saying "a runtime that loads no profiler" 0 "never loaded the module.*DOTNET_EnableDiagnostics=0"
CORECLR_ENABLE_PROFILING=1 CORECLR_PROFILER='{1}' CORECLR_PROFILER_PATH_64=/absent run logprof record -o ours.logprof -- dotnet Service.dll < /dev/null
like "record says that it takes the place of another profiler" "$err" "in place of the profiler \{1\}.*wrote ours.logprof"

label=control
coproc service { exec logprof record -o service.logprof -e control,paused,alloc -- dotnet Service.dll 2> /dev/null; }
exec {requests}>&"${service[1]}" {answers}<&"${service[0]}"
read -r -t 100 pid <&"$answers"
for step in status:1 start:20 stop:300; do
    logprof control "$pid" "${step%:*}" > /dev/null
    echo "keep ${step#*:}" >&"$requests"
    read -r -t 100 <&"$answers"
done
logprof control "$pid" heapshot > /dev/null
load service.logprof
is "the log has just the objects between start and stop" "$(row allocations Session .count)" 20
is "a shot on demand has all live objects" "$(query '.heapshots[].classes[] | select(.class == "Session").count')" 321
eval "exec $requests>&- ${service[1]}>&-"
wait

profile_dotnet CpuSplit jitdump,perfmap,nodefaults,jit
pid=$(query '.logs[0].pid')
is "perf's map has each compilation" "$(wc -l < "/tmp/perf-$pid.map")" "$(query '[.jit[].compilations] | add')"
rm "/tmp/perf-$pid.map"
like "a message says what perf needs to read the map" "$err" DOTNET_EnableWriteXorExecute=0

done_testing
