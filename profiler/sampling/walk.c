#include "profiler/sampling/walk.h"

#include "profiler/core/ids.h"
#include "profiler/runtime/metadata_copy.h"
#include "profiler/sampling/frames.h"
#include "profiler/sampling/signal_frame.h"
#include "profiler/unwind/code_frames.h"

#include <ucontext.h>

static const struct method_info activity_frames[] = {
    [ACTIVITY_OTHER] = {.name = (char *)"[unknown]"},
    [ACTIVITY_COLLECTION] = {.name = (char *)"[GC]"},
    [ACTIVITY_COMPILATION] = {.name = (char *)"[JIT]"},
};

static bool read_word(const struct raw_sample *sample, uintptr_t address, uintptr_t *word)
{
    uintptr_t offset = address - sample->at.sp;
    if (offset >= sample->stack_size || offset % STACK_WORD != 0)
        return false;
    *word = sample->stack[offset / STACK_WORD];
    return true;
}

/* The frame that a walk has come to. */
struct position {
    struct arch_frame at;
    bool is_interrupted;     /* by a signal, so that at.pc is no return address */
    uintptr_t link_register; /* known only then */
    uintptr_t pc_slot;       /* where at.pc was read from, or 0 */
    bool lacks_fp;           /* until a frame turns out to have saved it */
};

static bool step(const struct raw_sample *sample, union rule rule, struct position *position)
{
    struct arch_frame *at = &position->at;
    uintptr_t sp = rule_computed_sp(rule, at);
    if (rule.base == STEP_UNKNOWN ||
        (rule.base >= STEP_FROM_CHAIN && !read_word(sample, rule_sp_address(rule, at), &sp)) ||
        sp < at->sp ||
        (sp == at->sp && !position->is_interrupted)) /* only a leaf may have no frame */
        return false;

    uintptr_t pc = position->link_register;
    position->pc_slot = rule.pc_slot ? rule_pc_address(rule, sp) : 0;
    if (rule.pc_slot ? !read_word(sample, position->pc_slot, &pc) : !position->is_interrupted)
        return false;
    /* Tables for epilogues may point to a popped slot; the register has it again. */
    uintptr_t fp_address = rule_fp_address(rule, at, sp);
    if (fp_address >= sample->at.sp && !read_word(sample, fp_address, &at->fp))
        return false;
    at->pc = arch_return_address(pc);
    at->sp = sp;
    position->is_interrupted = false;
    position->lacks_fp &= !rule.fp_slot;
    return true;
}

/* If a signal handler returns to POSITION, goes on to the instruction that the signal interrupted.
 */
static void pass_signal_frame(const struct raw_sample *sample, struct position *position)
{
    size_t offset;
    uintptr_t word;
    if (!signal_frame_find(position->at.pc, &offset))
        return;
    uintptr_t context = position->at.sp + offset;
    if (!read_word(sample, context, &word) ||
        !read_word(sample, context + sizeof(ucontext_t) - STACK_WORD, &word))
        return;
    struct position interrupted = {.is_interrupted = true};
    interrupted.at = arch_interrupted_frame(&sample->stack[(context - sample->at.sp) / STACK_WORD],
                                            &interrupted.link_register);
    if (interrupted.at.sp > context)
        *position = interrupted;
}

/* If POSITION is where the runtime's handling of a fault seems to be called from, goes on to the
 * instruction that faulted. A call on x86-64 leaves one more word than on other CPUs. */
static void pass_fault_frame(const struct raw_sample *sample, struct position *position)
{
    const struct fault *fault = &sample->fault;
    if (position->is_interrupted || !fault->made_up_pc || position->at.pc != fault->made_up_pc ||
        position->at.sp - fault->made_up_sp > STACK_WORD)
        return;
    position->at.pc = fault->at.pc;
    position->at.sp = fault->at.sp;
    position->link_register = fault->link_register;
    position->is_interrupted = true;
    position->pc_slot = 0;
}

static bool undo_hijack(const struct raw_sample *sample, const struct runtime *runtime,
                        struct position *position)
{
    if (!position->pc_slot || position->pc_slot != sample->hijack.slot ||
        !is_hijacked_return(runtime, position->at.pc))
        return false;
    position->at.pc = arch_return_address(sample->hijack.return_address);
    position->pc_slot = 0;
    return true;
}

/* A hijacked method returns into a function of the runtime, which puts the true return address back
 * in its slot. On x86-64 that function's tables take it to have been called, and so lead one word
 * too far. */
static void leave_hijack_target(const struct raw_sample *sample, struct position *position)
{
    uintptr_t restored;
    if (position->pc_slot == sample->hijack.slot + STACK_WORD &&
        read_word(sample, sample->hijack.slot, &restored) &&
        restored == sample->hijack.return_address) {
        position->at.pc = restored;
        position->at.sp -= STACK_WORD;
    }
}

/* CoreCLR's stubs have no frames, but some push a few words before they jump on. If POSITION, the
 * caller of a stub that was interrupted with STUB_SP, is no code, then it was such a word. */
static bool skip_pushed_word(const struct raw_sample *sample, uintptr_t stub_sp,
                             struct position *position)
{
    enum {
        MOST_PUSHED_WORDS = 3
    };
    struct arch_frame *at = &position->at;
    if (at->sp == stub_sp || at->sp - stub_sp > MOST_PUSHED_WORDS * STACK_WORD ||
        !read_word(sample, at->sp, &at->pc))
        return false;
    at->sp += STACK_WORD;
    return true;
}

static uint32_t name_of_callee(const struct thread *sampler, const struct raw_sample *sample,
                               union rule callee)
{
    if (callee.managed)
        return frame_call_name(sampler, callee.frame);
    return sample->activity == ACTIVITY_COMPILATION ? CALL_HELPER : CALL_NATIVE;
}

/* Innermost first. */
struct path {
    uint32_t *frames;
    uint32_t limit;
    uint32_t count;
    uint32_t in_runtime; /* how many of the innermost are not managed methods */
    bool whole;
};

static bool find_path(struct thread *sampler, const struct runtime *runtime,
                      const struct raw_sample *sample, struct path *path)
{
    struct position position = {.at = sample->at,
                                .is_interrupted = !sample->trigger,
                                .link_register = sample->link_register,
                                .lacks_fp = sample->state != THREAD_RUNNING};
    union rule callee = {0};
    uintptr_t callee_sp = 0;
    do {
        pass_signal_frame(sample, &position);
        pass_fault_frame(sample, &position);
        union rule rule = sample_rule(
            sampler, runtime,
            (struct frame_query){position.at.pc, position.is_interrupted, position.lacks_fp,
                                 position.is_interrupted ? CALL_NONE
                                                         : name_of_callee(sampler, sample, callee),
                                 sample->ticks});
        if (!rule.bits)
            return false;
        if (!rule.frame) {
            if (undo_hijack(sample, runtime, &position) ||
                (callee.frame && is_stub_frame(sampler, callee.frame) &&
                 skip_pushed_word(sample, callee_sp, &position)))
                continue;
            break;
        }
        if (path->in_runtime == path->count && !rule.managed)
            path->in_runtime++;
        path->frames[path->count++] = rule.frame;
        path->whole = rule.base == STEP_OUTERMOST;
        callee = rule;
        callee_sp = position.at.sp;
        if (path->whole || !step(sample, rule, &position))
            break;
        leave_hijack_target(sample, &position);
    } while (path->count < path->limit);
    return true;
}

uint32_t walk_sample(struct thread *sampler, const struct runtime *runtime,
                     const struct raw_sample *sample, uint32_t *frames, uint32_t max_frames)
{
    struct path path = {.frames = frames, .limit = max_frames};
    if (!find_path(sampler, runtime, sample, &path))
        return 0;

    uint32_t stack = path.whole ? STACK_ROOT : STACK_CUT;
    for (uint32_t i = path.count + 1; stack && i-- > 0;) {
        if (i < path.count)
            stack = stack_id(sampler, stack, frames[i]);
        /* Below the last managed method comes a frame that says what the native ones are for. */
        if (stack && i == path.in_runtime &&
            (sample->activity != ACTIVITY_OTHER || path.count == 0)) {
            uint32_t frame =
                method_id(sampler, &metadata_copy_runtime, &activity_frames[sample->activity]).id;
            stack = frame ? stack_id(sampler, stack, frame) : 0;
        }
    }
    return stack;
}
