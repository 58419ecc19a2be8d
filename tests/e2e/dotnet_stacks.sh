#!/usr/bin/env bash
# On each version of .NET: stacks through native calls, handlers, stopped threads and dynamic methods. On the newest, through a
# composite ReadyToRun image too.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_dotnet_profiling
[ "$ARCH" != generic ] || skip_all "a sample has no callers on this CPU"

# check_stacks COMMAND...: runs HardStacks, and checks what its header says.
check_stacks() {
    local main='__libc_start_main;.*;HardStacks:Main \(\)' method exception
    rm -f run.log
    run profiled output=run.log,sample=1000 "$@"
    load run.log
    ran_unharmed "done"
    for method in Compress Converse Handle Probe Divide; do
        at_least "$method has its time, in whole stacks" "$(weight cpu "$main;HardStacks:$method ")" 300e6
    done
    between "under 0.5% of the CPU time is in cut stacks" "$(cut_share)" 0 0.005
    between "handlers are shown as their method" \
        "$(share cpu "$main;HardStacks:Handle \(\);HardStacks:Spin " 'HardStacks:Spin ')" 1 1
    for exception in Throws:Timeout ReadsNull:NullReference DividesByZero:DivideByZero; do
        is "the stack of the ${exception#*:}Exception has its dynamic method" \
            "$(weight exception "HardStacks:Fail \(\);[^;]*:${exception%:*} \([^;]*\);System.${exception#*:}Exception$")" 1
    done
}

check_hard_stacks() {
    [ "$runtime" = dotnet ] || return 0
    choose HardStacks
    check_stacks "${program[@]}"
}
on_each_runtime check_hard_stacks

label="composite image"
if [ -x "${CROSSGEN2:-}" ]; then
    build_on_dotnet HardStacks
    mkdir composite
    checked "$CROSSGEN2" --composite -O -r "$(dotnet_framework)/*.dll" -o composite/app.r2r.dll HardStacks.dll > /dev/null
    cp HardStacks.runtimeconfig.json composite
    check_stacks dotnet composite/HardStacks.dll
    is "the program's code came from the image" "$(query '[.jit[].method | select(test("^HardStacks:(Main|Handle|Fail) "))]')" "[]"
else
    skip "stacks through it" "CROSSGEN2 does not name .NET's compiler of such images"
fi

done_testing
