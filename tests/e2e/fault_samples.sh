#!/usr/bin/env bash
# Samples that are taken while a runtime turns a fault into an exception.
# shellcheck source=tests/lib/tap.sh
. "$SOURCE_DIR/tests/lib/tap.sh"
# shellcheck source=tests/lib/runtimes.sh
. "$SOURCE_DIR/tests/lib/runtimes.sh"
need_part recorder
[ "$ARCH" != generic ] || skip_all "a sample has no callers on this CPU"

sample_faults() {
    local repeat='FaultStorm:Main \(\);(.*;)?FaultStorm:Repeat ' method
    choose FaultStorm
    run profiled output=run.log,sample=1000 "${program[@]}"
    load run.log
    ran_unharmed "done"
    at_least "the time of the faults is in whole stacks" "$(weight cpu "$repeat")" 810e6
    for method in ReadsNull StoresInNull DividesByZero; do
        at_least "$method has time for its fault" "$(weight cpu "$repeat.*;FaultStorm:$method ")" 50e6
    done
}
on_each_runtime sample_faults

done_testing
