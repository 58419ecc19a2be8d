#include "profiler/session/open_calls.h"

#include "profiler/base/array.h"
#include "profiler/core/archive.h"
#include "profiler/core/thread_registry.h"
#include "profiler/events/calls.h"
#include "profiler/options/settings.h"

struct transfer {
    struct archive archive;
    struct epoch *old;
    struct epoch *next;
    uint32_t *frames; /* scratch */
    uint32_t capacity;
};

/* A key for the new epoch's tables that no runtime's key can equal, as no address has the top bit.
 */
static uint64_t key_for(uint32_t old_id)
{
    return UINT64_C(1) << 63 | old_id;
}

static uint32_t redefine_frame(struct transfer *transfer, uint32_t old_frame)
{
    uint64_t line = archive_find(&transfer->archive, ARCHIVED_LINE_FRAMES, old_frame);
    uint32_t old_method = line ? (uint32_t)(line >> 32) : old_frame;
    uint32_t il_offset = line ? (uint32_t)line : NO_IL_OFFSET;
    const struct method_info *info =
        (const void *)(uintptr_t)archive_find(&transfer->archive, ARCHIVED_METHODS, old_method);
    uint32_t method =
        info ? (uint32_t)define_described_method(transfer->next, key_for(old_method), info) : 0;
    return method && il_offset != NO_IL_OFFSET
               ? define_line_frame_in(transfer->next, method, il_offset, NULL)
               : method;
}

/* Leaves out a frame that cannot be named. */
static uint32_t extend(struct transfer *transfer, uint32_t stack, uint32_t old_frame)
{
    uint32_t frame = redefine_frame(transfer, old_frame);
    uint32_t longer = frame ? (uint32_t)define_stack_in(transfer->next, stack, frame) : 0;
    return longer ? longer : stack;
}

static uint32_t redefine_stack(struct transfer *transfer, uint32_t stack)
{
    uint32_t count = 0;
    while (stack > STACK_CUT) {
        uint64_t entry = archive_find(&transfer->archive, ARCHIVED_STACKS, stack);
        uint32_t *frames = entry ? array_reserve(transfer->frames, &transfer->capacity,
                                                 (size_t)count + 1, sizeof *frames)
                                 : NULL;
        stack = frames ? (uint32_t)(entry >> 32) : STACK_CUT;
        if (frames) {
            transfer->frames = frames;
            frames[count++] = (uint32_t)entry;
        }
    }
    while (count > 0)
        stack = extend(transfer, stack, transfer->frames[--count]);
    return stack;
}

/* If the thread is running, its calls change under us; but then it restates them itself at once.
 * calls->stated is no guide here, as it is null while the thread asks the runtime for a name. */
static __attribute__((no_sanitize("thread"))) void save_calls(struct transfer *transfer,
                                                              struct thread *thread)
{
    struct call_stack *calls = &thread->calls;
    uint32_t stack = calls->saved_stack;
    if (thread->epoch == transfer->old && !stack) {
        uint32_t depth = calls->depth;
        stack = STACK_ROOT;
        for (uint32_t level = 1; level <= depth && level <= settings.call_levels; level++)
            stack = extend(transfer, stack,
                           (uint32_t)id_map_get(&transfer->old->tables[TABLE_METHODS],
                                                (uintptr_t)calls->calls[level].method));
    } else if (stack) {
        stack = redefine_stack(transfer, stack);
    }
    calls->saved_stack = is_recording(FEATURE_CALLS) ? stack : 0;
}

static void save_wait(struct transfer *transfer, _Atomic uint64_t *bits)
{
    union open_wait wait = {*bits};
    if (!open_wait_is_of(wait, transfer->old))
        return;
    const struct class_info *info =
        (const void *)(uintptr_t)archive_find(&transfer->archive, ARCHIVED_CLASSES, wait.class);
    uint32_t class =
        info ? (uint32_t)define_described_class(transfer->next, key_for(wait.class), info) : 0;
    atomic_compare_exchange_strong(
        bits, &wait.bits,
        open_wait_pack(transfer->next, class, redefine_stack(transfer, wait.stack)));
}

void open_calls_save(struct epoch *old, struct epoch *next)
{
    struct transfer transfer = {.archive = archive_take(), .old = old, .next = next};
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        save_calls(&transfer, thread);
        save_wait(&transfer, &thread->wait);
        save_wait(&transfer, &thread->blocking_wait);
    }
    free(transfer.frames);
    archive_free(&transfer.archive);
}

static void restate(const struct thread *thread)
{
    struct stream *shared = epoch_shared_stream();
    const struct epoch *epoch = epoch_current();
    union open_wait wait = {thread->wait};
    union open_wait blocking = {thread->blocking_wait};
    uint32_t calls = thread->calls.saved_stack;
    if (calls > STACK_ROOT &&
        !STREAM_WRITE(shared, UNTIMED, still_calling, .thread = thread->id, .stack = calls))
        count_lost_event();
    if (epoch && open_wait_is_of(wait, epoch) &&
        !STREAM_WRITE(shared, UNTIMED, still_waiting, .thread = thread->id, .class = wait.class,
                      .stack = wait.stack, .lock = thread->wanted.lock))
        count_lost_event();
    if (epoch && open_wait_is_of(blocking, epoch) &&
        !STREAM_WRITE(shared, UNTIMED, still_blocked, .thread = thread->id,
                      .stack = blocking.stack))
        count_lost_event();
}

void open_calls_restate(void)
{
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        restate(thread);
}

void open_calls_forget(void)
{
    for (struct thread *thread = threads_first(); thread; thread = thread->next) {
        thread->calls.saved_stack = 0;
        thread->wait = 0;
        thread->blocking_wait = 0;
    }
}
