/* Consecutive stacks of a thread share most of their frames, so each thread keeps its last one.
 *
 * 1. From the outermost frame inwards, count the cached frames whose words on the stack are
 *    unchanged. These loads do not depend on each other, and cost about a cycle each.
 * 2. From the innermost frame outwards, step by rule until one of those frames is met. From there
 *    on the walk would read the same words as last time, and so give the same stack.
 * 3. Append the new frames to the cache, extending the stack id by each.
 */
#include "profiler/unwind/unwind.h"

#include "profiler/base/array.h"
#include "profiler/core/ids.h"
#include "profiler/options/settings.h"
#include "profiler/unwind/rules.h"

struct walked_frame {
    struct arch_frame at;
    union rule rule;
    const void *method; /* only from the runtime's walker, which puts its place in at.pc */
};

struct walk {
    struct stack_cache *cache;
    uint32_t count;   /* of cache->walked, innermost first */
    uint32_t visible; /* how many of them show in the stack */
    uint32_t kept;    /* cached frames that lie beyond them */
    bool is_cut;      /* the runtime's walker had more frames than are kept */
};

enum walk_end {
    WALK_WHOLE,
    WALK_TOO_DEEP,
    WALK_LOST,
    WALK_FAILED
};

static ALWAYS_INLINE struct walked_frame *add_walked(struct walk *walk)
{
    struct stack_cache *cache = walk->cache;
    if (UNLIKELY(walk->count == cache->walked_capacity)) {
        void *grown = array_reserve(cache->walked, &cache->walked_capacity, walk->count + 1,
                                    sizeof *cache->walked);
        if (!grown)
            return NULL;
        cache->walked = grown;
    }
    return &cache->walked[walk->count++];
}

static ALWAYS_INLINE uintptr_t change_in(const struct cached_frame *frame)
{
    return read_stack_word(frame->slot) ^ frame->value;
}

static ALWAYS_INLINE uint32_t count_unchanged(const struct stack_cache *cache)
{
    const struct cached_frame *frame = cache->frames;
    uint32_t count = 0;
    while (count + 4 <= cache->count &&
           !(change_in(frame + count) | change_in(frame + count + 1) |
             change_in(frame + count + 2) | change_in(frame + count + 3)))
        count += 4;
    while (count < cache->count && !change_in(frame + count))
        count++;
    return count;
}

/* Reads a word if it lies between the frame AT and the top of the stack. */
static ALWAYS_INLINE bool read_above(const struct arch_frame *at, uintptr_t stack_high,
                                     uintptr_t address, uintptr_t *word)
{
    if (UNLIKELY(!address || address - at->sp >= stack_high - at->sp || address % STACK_WORD != 0))
        return false;
    *word = read_stack_word((const uintptr_t *)address);
    return true;
}

static ALWAYS_INLINE bool step(struct arch_frame *at, union rule rule, uintptr_t stack_high)
{
    struct arch_frame caller = {.sp = rule_computed_sp(rule, at), .fp = at->fp};
    if (rule.base >= STEP_FROM_CHAIN &&
        !read_above(at, stack_high, rule_sp_address(rule, at), &caller.sp))
        return false;
    uintptr_t fp_address = rule_fp_address(rule, at, caller.sp);
    if (UNLIKELY(caller.sp <= at->sp || caller.sp > stack_high ||
                 !read_above(at, stack_high, rule_pc_address(rule, caller.sp), &caller.pc) ||
                 (fp_address && !read_above(at, stack_high, fp_address, &caller.fp))))
        return false;
    *at = (struct arch_frame){arch_return_address(caller.pc), caller.sp, caller.fp};
    return true;
}

static ALWAYS_INLINE enum walk_end walk_by_rules(struct walk *walk, struct thread *thread,
                                                 const struct runtime *runtime,
                                                 struct arch_frame at)
{
    const struct stack_cache *cache = walk->cache;
    if (UNLIKELY(at.sp < cache->low || at.sp >= cache->high))
        return WALK_LOST;
    uint32_t callee = 0;
    for (walk->kept = count_unchanged(cache);;) {
        while (walk->kept > 0 && cache->frames[walk->kept - 1].sp < at.sp)
            walk->kept--;
        const struct cached_frame *met = walk->kept > 0 ? &cache->frames[walk->kept - 1] : NULL;
        if (met && met->sp == at.sp && met->pc == at.pc && (!met->fp || met->fp == at.fp)) {
            if (LIKELY(met->depth + walk->visible <= settings.max_frames))
                return WALK_WHOLE;
            walk->kept = 0;
        }

        union rule rule = {id_map_get(&thread->epoch->tables[TABLE_RULES],
                                      rule_key(at.pc, callee, cache->detail))};
        if (UNLIKELY(!rule.bits))
            rule = learn_rule(thread, runtime, at.pc, callee,
                              walk->visible == 0 ? cache->allocated_class : NULL);
        callee = rule.frame;
        if (UNLIKELY(rule.base == STEP_UNKNOWN))
            return rule.bits ? WALK_LOST : WALK_FAILED;
        walk->visible += rule.frame != 0;
        if (UNLIKELY(walk->visible > settings.max_frames))
            return WALK_TOO_DEEP;
        struct walked_frame *walked = add_walked(walk);
        if (UNLIKELY(!walked))
            return WALK_FAILED;
        walked->at = at;
        walked->rule = rule;
        if (UNLIKELY(rule.base == STEP_OUTERMOST)) {
            walk->kept = 0;
            return WALK_WHOLE;
        }
        if (UNLIKELY(!step(&at, rule, cache->high)))
            return WALK_LOST;
    }
}

/* Makes the cache the kept frames followed by the walked ones, and returns their stack. */
static ALWAYS_INLINE uint32_t extend_cache(const struct walk *walk, struct thread *thread)
{
    static const uintptr_t unchanging;
    static const struct cached_frame beyond_outermost = {.stack = STACK_ROOT};

    struct stack_cache *cache = walk->cache;
    const size_t entries_per_frame = 3; /* at most; see struct cached_frame */
    size_t most = walk->kept + entries_per_frame * walk->count;
    if (UNLIKELY(most > cache->capacity)) {
        void *grown = array_reserve(cache->frames, &cache->capacity, most, sizeof *cache->frames);
        if (!grown)
            return 0;
        cache->frames = grown;
    }

    struct cached_frame *next = cache->frames + walk->kept;
    const struct cached_frame *caller = walk->kept > 0 ? next - 1 : &beyond_outermost;
    for (uint32_t i = walk->count; i-- > 0; caller = next++) {
        const struct walked_frame *walked = &cache->walked[i];
        union rule rule = walked->rule;
        uint32_t stack = rule.frame ? stack_id(thread, caller->stack, rule.frame) : caller->stack;
        if (UNLIKELY(!stack)) {
            cache->count = 0;
            return 0;
        }
        uintptr_t fp_address = rule_fp_address(rule, &walked->at, caller->sp);
        uintptr_t sp_address = rule_sp_address(rule, &walked->at);
        if (caller->fp && fp_address)
            *next++ = (struct cached_frame){
                .slot = (const uintptr_t *)fp_address, .value = caller->fp, .sp = walked->at.sp};
        if (sp_address)
            *next++ = (struct cached_frame){
                .slot = (const uintptr_t *)sp_address, .value = caller->sp, .sp = walked->at.sp};
        const uintptr_t *pc_slot =
            caller->sp ? (const uintptr_t *)rule_pc_address(rule, caller->sp) : &unchanging;
        bool uses_fp =
            rule.base == STEP_FROM_FP || rule.base == STEP_REALIGNED || (caller->fp && !fp_address);
        *next = (struct cached_frame){
            .slot = pc_slot,
            .value = read_stack_word(pc_slot),
            .pc = walked->at.pc,
            .sp = walked->at.sp,
            .fp = uses_fp ? walked->at.fp : 0,
            .stack = stack,
            .depth = caller->depth + (rule.frame != 0),
        };
    }
    cache->count = (uint32_t)(next - cache->frames);
    return caller->stack;
}

static uint32_t stack_of_walked(struct walk walk, struct thread *thread, uint32_t stack)
{
    for (uint32_t i = walk.count; stack && i-- > 0;)
        if (walk.cache->walked[i].rule.frame)
            stack = stack_id(thread, stack, walk.cache->walked[i].rule.frame);
    return stack;
}

/* Which frames are hidden is not known yet, so take some more than the limit. */
enum {
    HIDDEN_FRAME_ALLOWANCE = 16
};

static bool collect_method(const void *method, uintptr_t place, void *data)
{
    struct walk *walk = data;
    struct walked_frame *walked =
        walk->count <= settings.max_frames + HIDDEN_FRAME_ALLOWANCE ? add_walked(walk) : NULL;
    if (walked)
        *walked = (struct walked_frame){.at.pc = place, .method = method};
    else
        walk->is_cut = true;
    return walked;
}

static uint32_t frame_at_place(struct thread *thread, const struct runtime *runtime,
                               const struct walked_frame *walked, uint32_t method)
{
    uintptr_t place = walked->at.pc;
    if (!method || !place || thread->stack.detail != STACK_OF_LINES)
        return method;
    uint64_t key = id_pair(method, (uint32_t)place);
    uint32_t frame = (uint32_t)id_map_get(&thread->epoch->tables[TABLE_WALKED_FRAMES], key);
    if (frame)
        return frame;
    struct runtime_call call = thread_enter_runtime(thread);
    uint32_t il_offset = runtime->find_il_offset(walked->method, place);
    thread_leave_runtime(thread, call);
    frame = line_frame_id(thread, method, il_offset, NULL);
    epoch_remember(thread->epoch, TABLE_WALKED_FRAMES, key, frame);
    return frame;
}

static COLD uint32_t walk_by_runtime(struct thread *thread, const struct runtime *runtime)
{
    if (is_short_of_stack(thread, runtime))
        return STACK_CUT;
    struct walk walk = {.cache = &thread->stack};
    struct runtime_call call = thread_enter_runtime(thread);
    runtime->walk_stack(collect_method, &walk);
    thread_leave_runtime(thread, call);

    for (uint32_t i = 0; i < walk.count; i++) {
        struct walked_frame *walked = &walk.cache->walked[i];
        struct method_ref method = method_id(thread, runtime, walked->method);
        if (!method.is_hidden)
            method.id = frame_at_place(thread, runtime, walked, method.id);
        if (!method.id)
            return 0;
        walked->rule.frame = method.is_hidden ? 0 : method.id & (LOG_ID_LIMIT - 1);
        if (!method.is_hidden)
            walk.visible++;
        if (walk.visible > settings.max_frames) {
            walk.count = i;
            walk.is_cut = true;
        }
    }
    return stack_of_walked(walk, thread, walk.is_cut ? STACK_CUT : STACK_ROOT);
}

static COLD uint32_t fall_back(struct thread *thread, const struct runtime *runtime)
{
    uint32_t stack = walk_by_runtime(thread, runtime);
    if (stack > STACK_CUT)
        THREAD_WRITE(thread, UNTIMED, stack_fallback, );
    return stack;
}

uint32_t unwind_stack(struct thread *thread, const struct runtime *runtime,
                      const struct arch_frame *start, enum stack_detail detail)
{
    if (UNLIKELY(settings.max_frames == 0))
        return STACK_CUT;
    if (UNLIKELY(detail != thread->stack.detail)) {
        thread->stack.detail = detail;
        thread->stack.count = 0;
    }
    if (UNLIKELY(!start))
        return walk_by_runtime(thread, runtime);
    if (!ARCH_CAN_STEP)
        return fall_back(thread, runtime);

    struct walk walk = {.cache = &thread->stack};
    uint32_t stack = 0;
    switch (walk_by_rules(&walk, thread, runtime, *start)) {
    case WALK_WHOLE:
        stack = extend_cache(&walk, thread);
        /* An interpreter's methods have no machine frames; only the runtime can see them. */
        return LIKELY(stack != STACK_ROOT) ? stack : fall_back(thread, runtime);
    case WALK_TOO_DEEP:
        return stack_of_walked(walk, thread, STACK_CUT);
    case WALK_LOST:
        return fall_back(thread, runtime);
    case WALK_FAILED:
        break;
    }
    return stack;
}
