/* Follows the phases of a pause. They fold into one event, written once the world runs again. */
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/heap.h"
#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/pause_clock.h"
#include "profiler/events/events.h"
#include "profiler/heap/collection.h"
#include "profiler/heap/origins.h"
#include "profiler/heap/schedule.h"
#include "profiler/sampling/capture.h"
#include "profiler/sampling/triggers.h"
#include "profiler/session/runtime_worker.h"

enum {
    MAJOR = 1
};

/* Mono holds its GC lock from the first phase of a pause to the last. */
static struct pause {
    uint64_t start;
    uint64_t end;
    struct gc_row collection;
    uint32_t shot_if_full;
    bool collected;
    bool with_moves;
    sig_atomic_t interrupted; /* what the collecting thread was doing */
} current;

/* A concurrent collection keeps what died while it ran, so it gets no shot. Mono 5 does not say
 * which ones are; but they tell no more in the pause that starts them, and do not end in it. */
static void begin_collection(uint32_t generation)
{
    current.shot_if_full = generation == MAJOR ? schedule_begin_full_collection() : 0;
    current.with_moves = is_recording(FEATURE_GC_MOVE);
    bool with_roots = current.shot_if_full || is_recording(FEATURE_GC_ROOT);
    if (with_roots || current.with_moves)
        collection_begin(generation, current.shot_if_full, with_roots);
    mono_report_roots(with_roots);
}

static void end_collection(uint32_t generation)
{
    /* A pause has one event, for its oldest generation. Its other collections are only counted. */
    if (current.collected && generation == MAJOR && current.collection.generation == MAJOR)
        current.collection.other_majors++;
    else if (current.collected)
        current.collection.other_minors++;
    if (generation > current.collection.generation)
        current.collection.generation = generation;
    current.collected = true;
    if (generation == MAJOR && current.shot_if_full) {
        current.collection.shot = current.shot_if_full;
        collection_confirm();
    }
}

static void take_shot(void)
{
    uint64_t bytes[HEAP_COUNT];
    shot_end(mono_walk_heap(), bytes);
    /* These fields are optional, and so hold their value plus one. */
    current.collection.gen0 = bytes[HEAP_GEN0] + 1;
    current.collection.gen1 = bytes[HEAP_GEN1] + 1;
    current.collection.loh = bytes[HEAP_LARGE] + 1;
}

/* Mono gives no reason for a collection. The decoder tells it from the stack. */
static void write_pause(struct arch_frame caller)
{
    current.collection.pause = current.end > current.start ? current.end - current.start : 0;
    if (!current.collected) {
        record_pause(current.end, current.collection.pause, 0);
        return;
    }
    current.collection.reason = helper_thread_is_self() ? GC_REASON_HEAP_SHOT : GC_REASON_UNKNOWN;
    current.collection.trigger = triggers_capture(caller);
    record_collection(current.end, current.collection);
}

static void on_phase(MonoProfiler *profiler UNUSED, MonoProfilerGCEvent phase, uint32_t generation,
                     mono_bool is_serial UNUSED)
{
    switch (phase) {
    case MONO_GC_EVENT_PRE_STOP_WORLD:
        current = (struct pause){.start = clock_ticks(), .interrupted = thread_activity};
        thread_activity = ACTIVITY_COLLECTION;
        pause_clock_stop();
        break;
    case MONO_GC_EVENT_START:
        begin_collection(generation);
        break;
    case MONO_GC_EVENT_END: /* a concurrent collection counts in the pause that ends it */
        end_collection(generation);
        break;
    case MONO_GC_EVENT_PRE_START_WORLD:
        mono_report_roots(false);
        if (current.collection.shot)
            take_shot();
        current.collection.heap_bytes = (uint64_t)mono.gc_get_heap_size();
        pause_clock_resume();
        break;
    case MONO_GC_EVENT_POST_START_WORLD:
        current.end = clock_ticks();
        break;
    case MONO_GC_EVENT_POST_START_WORLD_UNLOCKED:
        thread_activity = current.interrupted;
        if (is_recording(FEATURE_GC))
            write_pause(ARCH_CALLER_FRAME());
        if (schedule_end_pause(current.collection.generation == MAJOR, current.collection.shot))
            runtime_worker_wake();
        break;
    default:
        break;
    }
}

bool mono_listen_to_collector(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, gc_event, on_phase);
}

/* The pause that ends a concurrent collection has moves, but no start. */
static void on_moves(MonoProfiler *profiler UNUSED, MonoObject *const *pairs, uint64_t count)
{
    if (!current.with_moves && is_recording(FEATURE_GC_MOVE) && !current.shot_if_full) {
        collection_begin(MAJOR, 0, false);
        current.with_moves = true;
    }
    for (uint64_t i = 0; i + 1 < count; i += 2) {
        if (origins_are_followed())
            origin_set(pairs[i + 1], origin_of(pairs[i]));
        if (current.with_moves)
            collection_move(pairs[i], pairs[i + 1]);
    }
}

bool mono_listen_to_moves(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, gc_moves, on_moves);
}
