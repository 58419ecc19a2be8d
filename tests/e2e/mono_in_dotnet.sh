#!/usr/bin/env bash
# What sets the Mono inside .NET apart, but for its prologues: it never shuts down, has no counters, and has another core library.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
decode_quickly
need_mono

read -ra mono_flags < <(pkg-config --cflags monosgen-2)
# Debian's Mono for s390x crashes in a second thread unless it is loaded with the host, as its JIT assumes static thread-local storage.
$CC "${mono_flags[@]}" -DLIKE_DOTNET "$SOURCE_DIR/examples/mono_host.c" -Wl,--no-as-needed -lmonosgen-2.0 -o mono_host
$CC "${mono_flags[@]}" -O0 -shared -fPIC "$SOURCE_DIR/tests/helpers/like_dotnet.c" -lmonosgen-2.0 -o libmono-profiler-likedotnet.so
provide mono_host "$PWD/mono_host"
export LD_LIBRARY_PATH+=:$PWD MONO_THREADS_SUSPEND=hybrid

# host PROFILER OPTIONS ENDING: runs LastShot, and loads its log.
host() {
    label="$1:$2, $3, $MONO_THREADS_SUSPEND"
    rm -f host.log
    run mono_host "$1:$2,output=host.log" "$programs/LastShot.exe" "$3"
    load host.log
}

# has_last_shot STATUS
has_last_shot() {
    ran_unharmed ending "$1"
    is "the log says that the program exited" "$(query '.logs[0].ended_by')" exit
    is "there is one shot, with what was alive" "$(query '[.heapshots[].classes[] | select(.class == "Kept").count]')" "[700]"
}

host likedotnet heapshot-on-shutdown return
has_last_shot 1
is "a weak table's value is held by its key" "$(heap --why=ByTable '.paths[].path' | sed 's/ in .* ->/ ->/')" \
    "static LastShot.key -> Key as a key -> ByTable"
is "the pairs had .NET's name" "$(heap --why='*Ephemeron[]' '[.paths[].steps[-1].class] | unique')" '["System.Runtime.Ephemeron[]"]'

host likedotnet heapshot-on-shutdown exit
has_last_shot 7
host likedotnet heapshot-on-shutdown rival
has_last_shot 7
host logprof heapshot-on-shutdown native
has_last_shot 7
MONO_THREADS_SUSPEND=preemptive host logprof heapshot-on-shutdown native
has_last_shot 7

host logprof heapshot-on-shutdown blocked
ran_unharmed ending 7
is "there is no shot" "$(query .heapshots)" "[]"
like "the report says why" "$(query .notes)" "no heap shot of the end, as exit\(\) was called in a signal handler"

host logprof heapshot-on-shutdown throw
exits_printing "the program" 1 ending
is "the log says that it died of an exception" "$(query '.logs[0].ended_by')" exception
like "the report says why there is no shot" "$(query .notes)" "no heap shot of the end, as the program died of an exception"

host logprof counter,heapshot-on-shutdown return
has_last_shot 1
is "the counters are read after the last collection" \
    "$(query '.counters[] | select(.name == "Major GC collections").values[-1].value')" 1

host likedotnet counter return
exits_saying "the program" 1 "^logprof: this runtime keeps no counters"
says_one_line "the program"
like "the report says why there are none" "$(query .notes)" "keeps no counters"

# lock_notes ASSEMBLY OPTIONS: counts the notes on System.Threading.Lock for a program that has it in that assembly.
lock_notes() {
    [ -e "$1.exe" ] || $MCS -warn:0 -out:"$1.exe" "$SOURCE_DIR/tests/programs/ManagedLock.cs"
    run mono "--profile=logprof:$2,output=lock.log" "$1.exe"
    load lock.log
    query '[.notes[] | select(test("does not report waits for System.Threading.Lock"))] | length'
}
label=System.Threading.Lock
is "the report says that its waits are missing" "$(lock_notes System.Private.CoreLib monitor)" 1
is "it does not if no waits were asked for" "$(lock_notes System.Private.CoreLib nomonitor)" 0
is "it does not for another library's class of that name" "$(lock_notes Backport monitor)" 0

done_testing
