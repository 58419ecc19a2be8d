#include "profiler/session/open_calls.h"

#include "profiler/base/array.h"
#include "profiler/core/archive.h"
#include "profiler/events/calls.h"
#include "profiler/options/settings.h"

struct carrier {
    struct archive archive;
    struct epoch *old;
    struct epoch *next;
    uint32_t *frames; /* scratch */
    uint32_t capacity;
};

/* No address has the top bit. */
static uint64_t key_for(uint32_t old_id)
{
    return UINT64_C(1) << 63 | old_id;
}

/* Leaves out a frame that cannot be named. */
static uint32_t extend(struct carrier *carrier, uint32_t stack, uint32_t old_frame)
{
    const struct method_info *info =
        (const void *)(uintptr_t)archive_find(&carrier->archive, SHELF_METHODS, old_frame);
    uint32_t frame =
        info ? (uint32_t)define_described_method(carrier->next, key_for(old_frame), info) : 0;
    uint32_t longer = frame ? (uint32_t)define_stack_in(carrier->next, stack, frame) : 0;
    return longer ? longer : stack;
}

static uint32_t carry_stack(struct carrier *carrier, uint32_t stack)
{
    uint32_t count = 0;
    while (stack > STACK_CUT) {
        uint64_t entry = archive_find(&carrier->archive, SHELF_STACKS, stack);
        uint32_t *frames = entry ? array_reserve(carrier->frames, &carrier->capacity,
                                                 (size_t)count + 1, sizeof *frames)
                                 : NULL;
        stack = frames ? (uint32_t)(entry >> 32) : STACK_CUT;
        if (frames) {
            carrier->frames = frames;
            frames[count++] = (uint32_t)entry;
        }
    }
    while (count > 0)
        stack = extend(carrier, stack, carrier->frames[--count]);
    return stack;
}

/* If the thread is running, its calls change under us; but then it restates them itself at once.
 * calls->stated is no guide here, as it is null while the thread asks the runtime for a name. */
static __attribute__((no_sanitize("thread"))) void carry_calls(struct carrier *carrier,
                                                               struct thread *thread)
{
    struct call_stack *calls = &thread->calls;
    uint32_t stack = calls->carried;
    if (thread->epoch == carrier->old && !stack) {
        uint32_t depth = calls->depth;
        stack = STACK_ROOT;
        for (uint32_t level = 1; level <= depth && level <= settings.call_levels; level++)
            stack = extend(carrier, stack,
                           (uint32_t)id_map_get(&carrier->old->tables[TABLE_METHODS],
                                                (uintptr_t)calls->calls[level].method));
    } else if (stack) {
        stack = carry_stack(carrier, stack);
    }
    calls->carried = is_recording(FEATURE_CALLS) ? stack : 0;
}

static void carry_wait(struct carrier *carrier, struct thread *thread)
{
    union open_wait wait = {thread->wait};
    if (!wait.bits || wait.epoch != (carrier->old->number & OPEN_WAIT_EPOCH_MASK))
        return;
    const struct class_info *info =
        (const void *)(uintptr_t)archive_find(&carrier->archive, SHELF_CLASSES, wait.class);
    uint32_t class =
        info ? (uint32_t)define_described_class(carrier->next, key_for(wait.class), info) : 0;
    atomic_compare_exchange_strong(
        &thread->wait, &wait.bits,
        open_wait_pack(carrier->next, class, carry_stack(carrier, wait.stack)));
}

void carry_over(struct epoch *old, struct epoch *next)
{
    struct carrier carrier = {.archive = archive_take(), .old = old, .next = next};
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        carry_calls(&carrier, thread);
        carry_wait(&carrier, thread);
    }
    free(carrier.frames);
    archive_free(&carrier.archive);
}

void carry_state(const struct thread *thread)
{
    struct stream *shared = epoch_shared_stream();
    union open_wait wait = {thread->wait};
    uint32_t calls = thread->calls.carried;
    if (calls > STACK_ROOT &&
        !STREAM_WRITE(shared, UNTIMED, still_calling, .thread = thread->id, .stack = calls))
        pool_count_lost_event();
    if (wait.bits && wait.epoch == (epoch_current_number() & OPEN_WAIT_EPOCH_MASK) &&
        !STREAM_WRITE(shared, UNTIMED, still_waiting, .thread = thread->id, .class = wait.class,
                      .stack = wait.stack))
        pool_count_lost_event();
}
