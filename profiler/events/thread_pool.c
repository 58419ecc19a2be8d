#include "profiler/events/thread_pool.h"

#include "profiler/core/thread_registry.h"
#include "profiler/options/settings.h"

#include <string.h>

static bool is_of_pool(const struct thread *thread)
{
    static const char *const names[] = {".NET TP Worker", ".NET ThreadPool Worker",
                                        "Thread Pool Worker"};
    for (size_t i = 0; thread->name && i < ARRAY_LENGTH(names); i++)
        if (strcmp(thread->name, names[i]) == 0)
            return true;
    return false;
}

/* Needs the epoch lock. */
static uint64_t count_threads(bool only_blocked)
{
    uint64_t count = 0;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        count += (!only_blocked || thread->operation.wait_depth > 0) && is_of_pool(thread);
    return count;
}

/* Each epoch gets a reading, as it may be the first of a file. */
void record_thread_pool(int64_t threads, int64_t busy, int64_t queued)
{
    static struct thread_pool_row last;
    static uint32_t last_serial = UINT32_MAX;
    const struct epoch *epoch = is_recording(FEATURE_REQUESTS) ? epoch_lock() : NULL;
    if (!epoch)
        return;
    struct thread_pool_row row = {.threads =
                                      1 + (threads < 0 ? count_threads(false) : (uint64_t)threads),
                                  .busy = busy > 0 ? (uint64_t)busy : 0,
                                  .queued = queued < 0 ? 0 : (uint64_t)queued + 1};
    if (is_recording(FEATURE_WAITS | FEATURE_MONITOR)) {
        uint64_t blocked = row.busy > 0 ? count_threads(true) : 0;
        row.blocked = 1 + (blocked < row.busy ? blocked : row.busy);
    }
    bool is_same = epoch->serial == last_serial && row.threads == last.threads &&
                   row.busy == last.busy && row.blocked == last.blocked &&
                   row.queued == last.queued;
    last = row;
    last_serial = epoch->serial;
    epoch_unlock_after(is_same ||
                       stream_put_thread_pool(epoch_shared_stream(), clock_ticks(), row));
}
