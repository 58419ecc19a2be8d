#include "profiler/events/operation_rows.h"

#include "profiler/core/operation_mark.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"

#include <stdio.h>

#define LINGER_LIMIT_NS (200 * NS_PER_MS)

static struct request_row row_of(const struct operation *operation, uint32_t route, uint64_t now_ns)
{
    uint64_t duration_ns = excess(operation->end.wall_ns, operation->start.wall_ns);
    uint64_t unpaused_ns = excess(operation->end.unpaused_ns, operation->start.unpaused_ns);
    return (struct request_row){.operation = operation->id,
                                .route = route,
                                .trace = operation->trace.low,
                                .trace_high = operation->trace.high,
                                .status =
                                    operation->status < 0 ? 0 : (uint64_t)operation->status + 1,
                                .duration_ns = duration_ns,
                                .cpu_ns = operation->cpu_ns,
                                .wait_ns = operation->wait_ns,
                                .await_ns = operation->await_ns,
                                .gc_ns = excess(duration_ns, unpaused_ns),
                                .allocated = operation->allocated + 1,
                                .await_weight = operation->await_weight,
                                .ago_ns = excess(now_ns, operation->end.wall_ns)};
}

void operation_write_row(const struct operation *operation, uint64_t ticks)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        uint32_t route = name_id(thread, &operation->route->class);
        if (!route)
            continue;
        if (operation->generation == thread->epoch->generation &&
            !stream_put_request(&thread->stream, ticks,
                                row_of(operation, route, operation->end.wall_ns)))
            thread_drop_event(thread);
        return;
    }
}

/* Defining the route may fill the epoch's table, and then a second try is in the next epoch. */
static void write_in_shared_stream(const struct operation *operation)
{
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    const struct class_info *name = &operation->route->class;
    uint32_t route = (uint32_t)define_described_class(epoch, (uintptr_t)name, name);
    if (!route && epoch_current())
        route = (uint32_t)define_described_class(epoch_current(), (uintptr_t)name, name);
    epoch_unlock_after(operation->generation != epoch->generation ||
                       stream_put_request(epoch_shared_stream(), clock_ticks(),
                                          row_of(operation, route, clock_ns(CLOCK_MONOTONIC))));
}

/* Returns how many operations have not ended. */
static uint32_t write_ended(uint64_t linger_limit_ns)
{
    uint32_t running = 0;
    uint64_t now_ns = clock_ns(CLOCK_MONOTONIC);
    for (uint32_t slot = 0; slot < operation_table_size(); slot++) {
        struct operation *operation = operation_table_try_lock(slot);
        if (!operation)
            continue;
        struct operation copy = *operation;
        running += !operation_has_ended(&copy);
        if (operation_has_ended(&copy) &&
            (copy.threads == 0 || excess(now_ns, copy.end.wall_ns) >= linger_limit_ns)) {
            operation_table_remove(operation);
            write_in_shared_stream(&copy);
        } else {
            operation_table_unlock(operation);
        }
    }
    return running;
}

void operations_write_lingering(void)
{
    write_ended(LINGER_LIMIT_NS);
}

void operations_finish_recording(void)
{
    char text[128];
    uint32_t running = settings.features & FEATURE_REQUESTS ? write_ended(0) : 0;
    snprintf(text, sizeof text,
             "requests that were still running when the log ended are not counted (%u here)",
             running);
    if (running > 0)
        record_notice(text);
}
