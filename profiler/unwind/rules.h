/* What is known about a return address: its method, and the step to the caller. */
#ifndef PROFILER_UNWIND_RULES_H
#define PROFILER_UNWIND_RULES_H

#include "arch/arch.h"
#include "profiler/core/thread.h"
#include "profiler/runtime/runtime.h"

/* A struct step_rule and a frame id in one table value. Distances are in words. */
union rule {
    uint64_t bits;
    struct {
        unsigned base : 3;
        unsigned sp_offset : 14;
        signed pc_slot : 14;
        unsigned managed : 1; /* set only for samples */
        signed fp_slot : 12;  /* from pc_slot, as the two lie together even in a large frame */
        unsigned frame : 20;  /* 0 for code that the stack does not show */
    };
};

#define STACK_WORD sizeof(uintptr_t)

/* The address of the word that holds the caller's stack pointer, or 0 if that is computed. */
static inline uintptr_t rule_sp_address(union rule rule, const struct arch_frame *at)
{
    if (rule.base == STEP_REALIGNED)
        return at->fp - rule.sp_offset * STACK_WORD;
    return rule.base == STEP_FROM_CHAIN ? at->sp : 0;
}

static inline uintptr_t rule_computed_sp(union rule rule, const struct arch_frame *at)
{
    return (rule.base == STEP_FROM_SP ? at->sp : at->fp) + rule.sp_offset * STACK_WORD;
}

static inline uintptr_t rule_pc_address(union rule rule, uintptr_t caller_sp)
{
    return caller_sp + (uintptr_t)rule.pc_slot * STACK_WORD;
}

/* The address of the caller's frame pointer, or 0 if the register still has it. */
static inline uintptr_t rule_fp_address(union rule rule, const struct arch_frame *at,
                                        uintptr_t caller_sp)
{
    if (rule.base == STEP_REALIGNED)
        return at->fp;
    return rule.fp_slot ? rule_pc_address(rule, caller_sp) + (uintptr_t)rule.fp_slot * STACK_WORD
                        : 0;
}

/* The step out of CODE from one of its calls, and from just before the instruction at OFFSET. */
struct step_rule code_step(const struct code_info *code);
struct step_rule interrupted_code_step(const struct code_info *code, size_t offset);

/* Whether PC, which is in no managed code, stands where a return address was. */
bool is_hijacked_return(const struct runtime *runtime, uintptr_t pc);

/* A frame too large for the fields gets an unknown rule. The bits are never zero. */
union rule rule_pack(struct step_rule step, uint32_t frame);

/* The return addresses around one that are known to share its rule: those into the same method, if
 * nothing is inlined into that. */
union extent {
    uint64_t bits;
    struct {
        uint32_t below; /* how far the first lies before that one */
        uint32_t count;
    };
};

static inline union extent extent_of_rule(const struct epoch *epoch, uintptr_t pc)
{
    union extent extent = {id_map_get(&epoch->tables[TABLE_RULE_EXTENTS], pc)};
    return extent.bits ? extent : (union extent){.count = 1};
}

/* Learning a rule and the runtime's own walk both take many kilobytes of the calling thread's
 * stack. Where that could overflow it, the event goes without its stack. */
static inline bool is_short_of_stack(const struct thread *thread, const struct runtime *runtime)
{
    enum {
        NEEDED = 32 << 10
    };
    uintptr_t room = (uintptr_t)__builtin_frame_address(0) - thread->stack.low;
    return room < runtime->guarded_stack_size + NEEDED;
}

/* CALLEE is the frame of the rule that led to PC, or 0. A call may at first lead into the compiler,
 * which does not tell which inlined method makes it. So that case has a rule of its own. */
static ALWAYS_INLINE uint64_t rule_key(uintptr_t pc, uint32_t callee, enum stack_detail detail)
{
    return (uint64_t)pc << 2 | (uint64_t)detail << 1 | (callee != 0);
}

/* ALLOCATED_CLASS is the key of what the call allocates, or null. The frame has the detail of the
 * thread's stack cache. Returns zero bits if a method's id cannot be had. */
union rule learn_rule(struct thread *thread, const struct runtime *runtime, uintptr_t pc,
                      uint32_t callee, const void *allocated_class);

#endif
