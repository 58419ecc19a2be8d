/* Pauses and collections. A collection is written, with its pause, as the program resumes. One in
 * the background has two pauses and ends after both; it is written then, with the second. */
#include "profiler/adapters/coreclr/collectible_classes.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/heap_ranges.h"
#include "profiler/adapters/coreclr/listeners.h"
#include "format/clr_events/payloads.h"
#include "profiler/adapters/coreclr/precompiled.h"
#include "profiler/adapters/coreclr/shots.h"
#include "profiler/core/epoch.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/capture.h"
#include "profiler/session/runtime_worker.h"

#include <pthread.h>

enum {
    SUSPENDED_FOR_GC = 1,
    SUSPENDED_FOR_BACKGROUND_GC = 7
};

struct pause {
    uint32_t reason; /* 0 if there is none */
    uint64_t start;
    volatile sig_atomic_t *doing; /* of the thread that began it; another may end it */
    sig_atomic_t interrupted;
    uint32_t background_number; /* of one that began in it, and may also end in it */
    bool collected;
    struct gc_row collection;
};

/* The lock is taken before the epoch lock. */
static struct {
    pthread_mutex_t lock;
    struct pause pause;
    uint32_t background_number; /* 0 unless one is under way */
    uint64_t background_pause;
    uint64_t background_pause_end;
    uint64_t pinned_survivors; /* of the collection that is ending */
    struct heap_ranges ranges;
    uint64_t segments_hash;
    uint64_t listings;
} collector = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* GCHeapStats follows the GCEnd that it belongs to, on the same thread. */
static FAST_THREAD_LOCAL struct collection_payload just_ended;

static bool lock(void)
{
    return lock_if_recording(&collector.lock);
}

static clr_result unlock(void)
{
    pthread_mutex_unlock(&collector.lock);
    return CLR_OK;
}

static clr_result on_suspending(CLR_SELF, uint32_t reason)
{
    if ((reason != SUSPENDED_FOR_GC && reason != SUSPENDED_FOR_BACKGROUND_GC) || !lock())
        return CLR_OK;
    if (!collector.pause.reason) {
        collector.pause = (struct pause){.reason = reason,
                                         .start = clock_ticks(),
                                         .doing = &thread_doing,
                                         .interrupted = thread_doing};
        thread_doing = DOING_COLLECTION;
    }
    return unlock();
}

static clr_result on_suspended(CLR_SELF)
{
    precompiled_await_sampler();
    return CLR_OK;
}

static void write_pause(const struct pause *pause)
{
    uint64_t end = clock_ticks();
    struct gc_row collection = pause->collection;
    collection.pause = end > pause->start ? end - pause->start : 0;
    if (pause->collected) {
        record_collection(end, collection);
    } else if (pause->reason == SUSPENDED_FOR_BACKGROUND_GC && collector.background_number &&
               !collector.background_pause_end) {
        collector.background_pause = collection.pause;
        collector.background_pause_end = end;
    } else {
        record_pause(end, collection.pause);
    }
}

static clr_result on_resuming(CLR_SELF)
{
    if (!lock())
        return CLR_OK;
    struct pause *pause = &collector.pause;
    if (pause->reason) {
        *pause->doing = pause->interrupted;
        if (is_recording(FEATURE_GC))
            write_pause(pause);
        if (schedule_end_pause(pause->collection.generation == HEAP_GEN2, pause->collection.shot))
            agent_wake();
    }
    *pause = (struct pause){0};
    return unlock();
}

static void on_start(struct span payload)
{
    struct collection_payload start = read_collection_payload(payload);
    if (!start.in_background || !lock())
        return;
    collector.background_number = collector.pause.background_number = start.number;
    collector.background_pause = collector.background_pause_end = 0;
    unlock();
}

static void on_end(struct span payload)
{
    just_ended = read_collection_payload(payload);
}

/* Under server GC there is one for each of its heaps. */
static void on_heap_history(struct span payload)
{
    if (!lock())
        return;
    collector.pinned_survivors += read_pinned_survivors(payload);
    unlock();
}

static void take_sizes(struct span payload, struct gc_row *row)
{
    read_heap_payload(payload, row);
    if (row->poh_promoted && just_ended.generation == HEAP_GEN2)
        row->poh_promoted = collector.pinned_survivors + 1;
    collector.pinned_survivors = 0;
}

static void on_heap_stats(struct span payload)
{
    if (!lock())
        return;
    struct gc_row *blocking = &collector.pause.collection;
    bool was_in_background = just_ended.number == collector.background_number;
    if (was_in_background)
        collector.background_number = 0;
    if (was_in_background && just_ended.number != collector.pause.background_number) {
        struct gc_row row = {.generation = just_ended.generation,
                             .pause = collector.background_pause};
        take_sizes(payload, &row);
        if (is_recording(FEATURE_GC))
            record_collection(collector.background_pause_end, row);
    } else {
        if (collector.pause.collected) /* the event is for the oldest generation */
            blocking->other_minors++;
        if (just_ended.generation > blocking->generation)
            blocking->generation = just_ended.generation;
        take_sizes(payload, blocking);
        collector.pause.collected = true;
    }
    unlock();
}

/* Those of the large and the pinned heap, if they have changed or the epoch has. */
static void list_segments(void)
{
    const struct heap_ranges *ranges = &collector.ranges;
    uint64_t hash = epoch_current_number();
    for (uint32_t i = 0; i < ranges->count; i++)
        if (ranges->items[i].heap >= HEAP_LARGE)
            hash = id_map_hash(id_map_hash(hash ^ ranges->items[i].start) + ranges->items[i].used);
    if (hash == collector.segments_hash)
        return;
    collector.segments_hash = hash;
    collector.listings++;
    for (uint32_t i = 0; i < ranges->count; i++) {
        const struct clr_heap_range *range = &ranges->items[i];
        if (range->heap >= HEAP_LARGE)
            record_segment((struct segment_row){.listing = collector.listings,
                                                .heap = range->heap,
                                                .address = range->start,
                                                .used = range->used,
                                                .reserved = range->reserved});
    }
}

static clr_result on_collecting(CLR_SELF, int32_t heap_count, const clr_bool *collected,
                                uint32_t reason UNUSED)
{
    if (settings.features & SHOT_FEATURES)
        coreclr_begin_shot_if_due(heap_count > HEAP_GEN2 && collected[HEAP_GEN2]);
    return CLR_OK;
}

static clr_result on_collected(CLR_SELF)
{
    collectible_classes_reveal();
    heap_ranges_have_changed();
    if (!lock())
        return CLR_OK;
    heap_ranges_read(&collector.ranges);
    if (is_recording(FEATURE_GC))
        list_segments();
    uint32_t shot = coreclr_finish_shot(&collector.ranges);
    if (shot)
        collector.pause.collection.shot = shot;
    return unlock();
}

void coreclr_listen_to_collector(void)
{
    coreclr.mask |= CLR_SUSPENSIONS;
    CLR_LISTEN(RuntimeSuspendStarted, on_suspending);
    CLR_LISTEN(RuntimeSuspendFinished, on_suspended);
    CLR_LISTEN(RuntimeResumeStarted, on_resuming);
    if (!(settings.features & (FEATURE_GC | SHOT_FEATURES)))
        return;
    coreclr.mask |= CLR_COLLECTIONS;
    CLR_LISTEN(GarbageCollectionStarted, on_collecting);
    CLR_LISTEN(GarbageCollectionFinished, on_collected);
    event_pipe_listen(KEYWORD_GC, RUNTIME_GC_START, on_start);
    event_pipe_listen(KEYWORD_GC, RUNTIME_GC_END, on_end);
    event_pipe_listen(KEYWORD_GC, RUNTIME_GC_HEAP_HISTORY, on_heap_history);
    event_pipe_listen(KEYWORD_GC, RUNTIME_GC_HEAP_STATS, on_heap_stats);
}
