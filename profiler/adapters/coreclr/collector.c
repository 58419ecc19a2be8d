/* Records pauses and collections. Pauses come from callbacks, and collections from EventPipe. */
#include "format/clr_events/gc_pairing.h"
#include "profiler/adapters/coreclr/collectible_classes.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/heap_ranges.h"
#include "profiler/adapters/coreclr/precompiled.h"
#include "profiler/adapters/coreclr/shots.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/pause_clock.h"
#include "profiler/core/epoch.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/capture.h"
#include "profiler/sampling/triggers.h"
#include "profiler/session/runtime_worker.h"

#include <pthread.h>

/* The reasons that RuntimeSuspendStarted gives. */
enum {
    SUSPEND_FOR_GC = 1,
    SUSPEND_FOR_GC_PREPARATION = 7
};

/* The lock is taken before the epoch lock. */
static struct {
    pthread_mutex_t lock;
    struct clr_gc_pairing pairing;

    /* The thread_activity of the thread that began the open pause, or null, and its earlier value.
     * Another thread may end the pause. */
    volatile sig_atomic_t *pausing_thread_activity;
    sig_atomic_t activity_before_pause;

    /* The thread that sent the latest history of a blocking collection, and when. */
    pthread_t history_thread;
    uint64_t history_ticks;

    struct heap_ranges ranges;
    uint64_t listed_segments_hash;
    uint64_t listing_count;
} collector = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* When this thread asked to stop the program or to let it go on, or 0. The events that tell this
 * are on time, but the callbacks that follow can be milliseconds late on a busy machine: one waits
 * for the runtime's lock on threads, and the other comes after the threads have been woken. */
static FAST_THREAD_LOCAL uint64_t asked_at;

/* GCHeapStats follows the GCEnd that it belongs to, on the same thread. */
static FAST_THREAD_LOCAL struct clr_gc_end just_ended;

/* Each GCPerHeapHistory follows its GCGlobalHeapHistory, on the same thread. */
static FAST_THREAD_LOCAL bool is_background_history;

static bool lock(void)
{
    return lock_if_tracking(&collector.lock);
}

static void unlock(void)
{
    pthread_mutex_unlock(&collector.lock);
}

static void record_report(const struct clr_gc_report *report)
{
    if (!is_recording(FEATURE_GC))
        return;
    if (report->kind == CLR_REPORT_COLLECTION)
        record_collection(report->time, report->row);
    else if (report->kind == CLR_REPORT_PAUSE)
        record_pause(report->time, report->row.pause, report->row.trigger);
    else if (report->kind == CLR_REPORT_UPKEEP)
        record_upkeep_pause(report->time, report->row.pause);
}

static void on_asked(struct clr_payload payload UNUSED)
{
    asked_at = clock_ticks();
}

static uint64_t take_time_asked(void)
{
    uint64_t ticks = asked_at ? asked_at : clock_ticks();
    asked_at = 0;
    return ticks;
}

static clr_result on_suspending(CLR_SELF, uint32_t reason)
{
    uint64_t start = take_time_asked();
    if ((reason != SUSPEND_FOR_GC && reason != SUSPEND_FOR_GC_PREPARATION) || !lock())
        return CLR_OK;
    enum clr_pause_kind kind =
        reason == SUSPEND_FOR_GC ? CLR_PAUSE_FOR_GC : CLR_PAUSE_FOR_GC_PREPARATION;
    if (clr_gc_begin_pause(&collector.pairing, kind, start)) {
        collector.pausing_thread_activity = &thread_activity;
        collector.activity_before_pause = thread_activity;
        thread_activity = ACTIVITY_COLLECTION;
        pause_clock_stop();
    }
    unlock();
    return CLR_OK;
}

static clr_result on_suspended(CLR_SELF)
{
    precompiled_await_sampler();
    return CLR_OK;
}

static clr_result on_resuming(CLR_SELF)
{
    uint64_t end = take_time_asked();
    pause_clock_resume();
    if (!lock())
        return CLR_OK;
    struct clr_gc_report report = clr_gc_end_pause(&collector.pairing, end);
    if (collector.pausing_thread_activity) {
        *collector.pausing_thread_activity = collector.activity_before_pause;
        collector.pausing_thread_activity = NULL;
        record_report(&report);
        if (schedule_end_pause(report.row.generation == HEAP_GEN2, report.row.shot != 0))
            runtime_worker_wake();
    }
    unlock();
    return CLR_OK;
}

/* Under server GC too, this event comes on the thread that asks for the collection. */
static void on_triggered(struct clr_payload payload)
{
    struct clr_gc_cause cause = {.reason = helper_thread_is_self() ? GC_REASON_HEAP_SHOT
                                                                   : clr_read_gc_reason(payload),
                                 .trigger = triggers_capture(ARCH_CALLER_FRAME())};
    if (!lock())
        return;
    clr_gc_note_cause(&collector.pairing, cause);
    unlock();
}

static void on_gc_start(struct clr_payload payload)
{
    if (!lock())
        return;
    struct clr_gc_report report =
        clr_gc_begin_collection(&collector.pairing, clr_read_gc_start(payload));
    record_report(&report);
    unlock();
}

static void on_gc_end(struct clr_payload payload)
{
    just_ended = clr_read_gc_end(payload);
}

static void on_global_history(struct clr_payload payload)
{
    is_background_history = clr_read_was_background(payload);
    if (!lock())
        return;
    clr_gc_begin_history(&collector.pairing, is_background_history, clr_read_heap_count(payload));
    unlock();
}

static void on_heap_history(struct clr_payload payload)
{
    if (!lock())
        return;
    if (!is_background_history) {
        collector.history_thread = pthread_self();
        collector.history_ticks = clock_ticks();
    }
    clr_gc_add_object_bytes(&collector.pairing, is_background_history,
                            clr_read_object_bytes(payload));
    struct clr_gc_report report = clr_gc_add_pinned_survivors(
        &collector.pairing, is_background_history, clr_read_pinned_survivors(payload));
    record_report(&report);
    unlock();
}

static void on_heap_stats(struct clr_payload payload)
{
    struct clr_heap_stats stats = clr_read_heap_stats(payload);
    struct clr_gc_end end = just_ended;
    just_ended = (struct clr_gc_end){0};
    if (!lock())
        return;
    struct clr_gc_report report = clr_gc_end_collection(&collector.pairing, end, &stats);
    record_report(&report);
    unlock();
}

/* Records the segments of the large and the pinned heap, if they or the epoch have changed. */
static void list_segments(void)
{
    const struct heap_ranges *ranges = &collector.ranges;
    uint64_t hash = epoch_current_number();
    for (uint32_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].heap >= HEAP_LARGE)
            hash = id_map_hash(id_map_hash(hash ^ ranges->items[i].start) + ranges->items[i].used);
    if (hash == collector.listed_segments_hash)
        return;
    collector.listed_segments_hash = hash;
    collector.listing_count++;
    for (uint32_t i = 0; i < ranges->count; i++) {
        const struct clr_heap_range *range = &ranges->items[i];
        if (range->heap >= HEAP_LARGE)
            record_segment((struct segment_row){.listing = collector.listing_count,
                                                .heap = range->heap,
                                                .address = range->start,
                                                .used = range->used,
                                                .reserved = range->reserved});
    }
}

static clr_result on_collecting(CLR_SELF, int32_t heap_count, const clr_bool *collected,
                                uint32_t reason UNUSED)
{
    coreclr_begin_shot_if_due(heap_count > HEAP_GEN2 && collected[HEAP_GEN2]);
    return CLR_OK;
}

/* Under server GC, the last worker to finish sends the history and wakes the others, of which the
 * first reports the end. The runtime does not count the wait for that one. Needs the lock. */
static uint64_t end_of_work(uint64_t now)
{
    bool was_woken = collector.history_ticks > collector.pairing.pause.start &&
                     !pthread_equal(collector.history_thread, pthread_self());
    return was_woken ? collector.history_ticks : now;
}

static clr_result on_collected(CLR_SELF)
{
    uint64_t now = clock_ticks();
    collectible_classes_reveal();
    heap_ranges_have_changed();
    if (!lock())
        return CLR_OK;
    clr_gc_note_work_end(&collector.pairing, end_of_work(now));
    heap_ranges_read(&collector.ranges);
    if (is_recording(FEATURE_GC))
        list_segments();
    uint32_t shot = coreclr_finish_shot(&collector.ranges);
    if (shot)
        clr_gc_note_shot(&collector.pairing, shot);
    unlock();
    return CLR_OK;
}

void coreclr_listen_to_collector(void)
{
    CLR_LISTEN(RuntimeSuspendStarted, on_suspending);
    CLR_LISTEN(RuntimeSuspendFinished, on_suspended);
    CLR_LISTEN(RuntimeResumeStarted, on_resuming);
    CLR_LISTEN(GarbageCollectionStarted, on_collecting);
    CLR_LISTEN(GarbageCollectionFinished, on_collected);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_SUSPEND_BEGIN, on_asked);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_RESTART_BEGIN, on_asked);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_TRIGGERED, on_triggered);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_START, on_gc_start);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_END, on_gc_end);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_GLOBAL_HEAP_HISTORY, on_global_history);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_PER_HEAP_HISTORY, on_heap_history);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_HEAP_STATS, on_heap_stats);
}

/* This may run in exit(), on a thread that holds the lock, so it waits only for a while. */
void coreclr_flush_collector(void)
{
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + NS_PER_SECOND);
    if (!is_tracking() || pthread_mutex_timedlock(&collector.lock, &deadline) != 0)
        return;
    struct clr_gc_report report = clr_gc_flush(&collector.pairing);
    record_report(&report);
    unlock();
}

/* Collections may have come and gone unseen since the last recording. */
void coreclr_reset_collector(void)
{
    heap_ranges_have_changed();
    if (!lock())
        return;
    clr_gc_forget_collections(&collector.pairing);
    collector.listed_segments_hash = 0;
    collector.listing_count = 0;
    unlock();
}
