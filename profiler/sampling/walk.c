#include "profiler/sampling/walk.h"

#include "profiler/core/ids.h"
#include "profiler/runtime/metadata_copy.h"
#include "profiler/sampling/frames.h"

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

static bool step(const struct raw_sample *sample, union rule rule, bool innermost,
                 struct arch_frame *at)
{
    uintptr_t sp = rule_computed_sp(rule, at);
    if (rule.base == STEP_UNKNOWN ||
        (rule.base >= STEP_FROM_CHAIN && !read_word(sample, rule_sp_address(rule, at), &sp)) ||
        sp < at->sp || (sp == at->sp && !innermost)) /* only a leaf may have no frame */
        return false;

    uintptr_t pc = sample->link_register;
    bool has_pc = rule.pc_slot ? read_word(sample, rule_pc_address(rule, sp), &pc) : innermost;
    if (!has_pc)
        return false;
    /* Tables for epilogues may point to a popped slot; the register has it again. */
    uintptr_t fp_address = rule_fp_address(rule, at, sp);
    if (fp_address >= sample->at.sp && !read_word(sample, fp_address, &at->fp))
        return false;
    at->pc = arch_return_address(pc);
    at->sp = sp;
    return true;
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
    struct arch_frame at = sample->at;
    bool lacks_fp = sample->state != THREAD_RUNNING; /* until a frame turns out to have saved it */
    do {
        bool innermost = path->count == 0;
        union rule rule = sample_rule(
            sampler, runtime, (struct frame_query){at.pc, innermost, lacks_fp, sample->ticks});
        if (!rule.bits)
            return false;
        /* CoreCLR's stub for interface calls pushes one register. */
        if (!rule.frame && path->count == 1 && at.sp == sample->at.sp + STACK_WORD &&
            is_stub_frame(sampler, path->frames[0]) && read_word(sample, at.sp, &at.pc)) {
            at.sp += STACK_WORD;
            continue;
        }
        if (!rule.frame)
            break;
        if (path->in_runtime == path->count && !rule.managed)
            path->in_runtime++;
        path->frames[path->count++] = rule.frame;
        path->whole = rule.base == STEP_OUTERMOST;
        if (path->whole || !step(sample, rule, innermost, &at))
            break;
        lacks_fp &= !rule.fp_slot;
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
