#include "profiler/unwind/rules.h"

#include "profiler/core/code_map.h"
#include "profiler/runtime/metadata_copy.h"
#include "profiler/unwind/code_frames.h"
#include "profiler/unwind/native_rule.h"

_Static_assert(sizeof(union rule) == sizeof(uint64_t), "a rule is one table value");

union rule rule_pack(struct step_rule step, uint32_t frame)
{
    const intptr_t word = sizeof(uintptr_t);
    if (step.fp_slot)
        step.fp_slot -= step.pc_slot;
    union rule rule = {0};
#pragma GCC diagnostic push
#pragma GCC diagnostic ignored "-Wconversion" /* checked below */
    rule.base = step.base;
    rule.sp_offset = (unsigned)(step.sp_offset / word);
    rule.pc_slot = (int)(step.pc_slot / word);
    rule.fp_slot = (int)(step.fp_slot / word);
    rule.frame = frame;
#pragma GCC diagnostic pop
    if (rule.sp_offset * word != step.sp_offset || rule.pc_slot * word != step.pc_slot ||
        rule.fp_slot * word != step.fp_slot)
        rule.base = STEP_UNKNOWN;
    if (rule.base == STEP_UNKNOWN)
        rule.sp_offset = 1; /* zero bits would read as a miss */
    return rule;
}

struct step_rule code_step(const struct code_info *code)
{
    return code->is_ryujit ? arch_ryujit_rule(code->start, code->size, code->adopted_frame)
                           : arch_managed_rule(code->start, code->size);
}

struct step_rule interrupted_code_step(const struct code_info *code, size_t offset)
{
    return code->is_ryujit
               ? arch_ryujit_interrupted_rule(code->start, code->size, code->adopted_frame, offset)
               : arch_interrupted_rule(code->start, code->size, offset);
}

bool is_hijacked_return(const struct runtime *runtime, uintptr_t pc)
{
    uintptr_t function = 0;
    if (ARCH_CAN_STEP && runtime && runtime->hijacks_returns)
        native_rule(pc, &function);
    return function == pc;
}

/* PC is within a call instruction, and CALLEE is its call name. Returns zero bits if the method's
 * id cannot be had. */
static union rule managed_rule(struct thread *thread, const struct runtime *runtime,
                               const struct code_info *code, uintptr_t pc, uint32_t callee,
                               union extent *extent)
{
    size_t offset = pc - (uintptr_t)code->start;
    struct method_ref method =
        code_frame(thread, runtime, code,
                   (struct code_place){offset, callee, thread->stack.detail == STACK_OF_LINES});
    if (!method.id)
        return (union rule){0};
    if (!code->inlining && offset < code->size && code->size <= UINT32_MAX)
        *extent =
            (union extent){.below = (uint32_t)offset,
                           .count = (uint32_t)(code->size_is_a_bound ? offset + 1 : code->size)};
    return rule_pack(code_step(code), method.is_hidden ? 0 : method.id);
}

static union rule find_rule(struct thread *thread, const struct runtime *runtime, uintptr_t pc,
                            uint32_t callee, union extent *extent)
{
    const struct code_entry *entry = code_map_lock_entry(pc);
    bool in_arena = entry && !entry->code.method;
    if (entry) {
        union rule rule = in_arena ? (union rule){0}
                                   : managed_rule(thread, &metadata_copy_runtime, &entry->code, pc,
                                                  callee, extent);
        code_map_unlock();
        if (!in_arena)
            return rule;
    }

    struct code_info code;
    struct runtime_call call = thread_enter_runtime(thread);
    bool managed = runtime->find_code && runtime->find_code(pc, &code);
    /* Mono does not report the trampolines that lead into its compiler. */
    struct step_rule step = managed || in_arena ? arch_trampoline_rule() : native_rule(pc, NULL);
    if (!managed && is_hijacked_return(runtime, pc + 1))
        step.base = STEP_UNKNOWN;
    /* A thread can run a method before the one that compiled it has reported its IL offsets. The
     * rule is kept, so the line is asked for now. */
    struct code_il_offset here = {0};
    if (managed && in_arena && thread->stack.detail == STACK_OF_LINES) {
        here.il_offset = runtime->find_il_offset(code.method, pc - (uintptr_t)code.start);
        code.il_offsets = &here;
        code.il_offset_count = 1;
    }
    thread_leave_runtime(thread, call);
    return managed ? managed_rule(thread, runtime, &code, pc, callee, extent) : rule_pack(step, 0);
}

COLD union rule learn_rule(struct thread *thread, const struct runtime *runtime, uintptr_t pc,
                           uint32_t callee, const void *allocated_class)
{
    union rule unknown = rule_pack((struct step_rule){.base = STEP_UNKNOWN}, 0);
    if (pc == 0 || is_short_of_stack(thread, runtime))
        return unknown;

    uint32_t name = frame_call_name(thread, callee);
    if (allocated_class && runtime->name_allocation) {
        struct runtime_call call = thread_enter_runtime(thread);
        name = runtime->name_allocation(allocated_class);
        thread_leave_runtime(thread, call);
    }
    /* The call may be the last instruction of its function. */
    union extent extent = {0};
    union rule rule = find_rule(thread, runtime, pc - 1, name, &extent);
    if (rule.bits && rule.base != STEP_OUTERMOST && !rule.pc_slot)
        rule = unknown; /* a call has overwritten the link register */
    if (thread->stack.detail == STACK_OF_METHODS)
        epoch_remember(thread->epoch, TABLE_RULE_EXTENTS, pc, extent.bits);
    epoch_remember(thread->epoch, TABLE_RULES, rule_key(pc, callee, thread->stack.detail),
                   rule.bits);
    return rule;
}
