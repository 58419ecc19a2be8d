/* What is known about a return address: its method, and the step to the caller. */
#ifndef PROFILER_RULES_H
#define PROFILER_RULES_H

#include "arch/arch.h"
#include "profiler/runtime.h"
#include "profiler/thread.h"

/* A struct step_rule and a frame id in one table value. Distances are in words. */
union rule {
    uint64_t bits;
    struct {
        unsigned base : 3;
        unsigned sp_offset : 15;
        signed pc_slot : 14;
        signed fp_slot : 12;
        unsigned frame : 20; /* 0 for native and hidden code */
    };
};

/* Returns zero bits if a method's id cannot be had. */
union rule learn_rule(struct thread *thread, const struct runtime *runtime, uintptr_t pc);

static ALWAYS_INLINE union rule rule_for(struct thread *thread, const struct runtime *runtime,
                                         uintptr_t pc)
{
    union rule rule = {id_map_get(&thread->epoch->tables[TABLE_RULES], pc)};
    return LIKELY(rule.bits) ? rule : learn_rule(thread, runtime, pc);
}

#endif
