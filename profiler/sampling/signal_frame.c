#include "profiler/sampling/signal_frame.h"

#include <stdatomic.h>

static struct {
    atomic_flag is_claimed;
    _Atomic uintptr_t return_address;
    size_t context_offset;
} learned = {.is_claimed = ATOMIC_FLAG_INIT};

void signal_frame_learn(struct arch_frame caller, const void *context)
{
    if (learned.return_address || atomic_flag_test_and_set(&learned.is_claimed))
        return;
    learned.context_offset = (uintptr_t)context - caller.sp;
    learned.return_address = arch_return_address(caller.pc);
}

bool signal_frame_find(uintptr_t pc, size_t *offset)
{
    if (pc == 0 || pc != learned.return_address)
        return false;
    *offset = learned.context_offset;
    return true;
}
