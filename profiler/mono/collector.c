/* Folds the phases of a pause into one event, written once the world runs again. */
#include "profiler/clock.h"
#include "profiler/events.h"
#include "profiler/mono/listeners.h"
#include "profiler/sampling/capture.h"
#include "profiler/settings.h"

/* Mono holds its GC lock from the first phase of a pause to the last. */
static struct {
    uint64_t start;
    uint64_t end;
    uint64_t heap_bytes;
    uint32_t generation;
    bool collected;
    sig_atomic_t interrupted; /* what the collecting thread was doing */
} current;

static void write_pause(void)
{
    uint64_t duration = current.end > current.start ? current.end - current.start : 0;
    if (current.collected)
        record_collection(current.end, (struct gc_row){.generation = current.generation,
                                                       .pause = duration,
                                                       .heap_bytes = current.heap_bytes});
    else
        record_pause(current.end, duration);
}

static void on_phase(MonoProfiler *profiler UNUSED, MonoProfilerGCEvent phase, uint32_t generation,
                     mono_bool is_serial UNUSED)
{
    switch (phase) {
    case MONO_GC_EVENT_PRE_STOP_WORLD:
        current.start = clock_ticks();
        current.interrupted = thread_doing;
        thread_doing = DOING_COLLECTION;
        current.generation = 0;
        current.collected = false;
        break;
    case MONO_GC_EVENT_END: /* a concurrent collection counts in the pause that ends it */
        current.generation = generation > current.generation ? generation : current.generation;
        current.collected = true;
        break;
    case MONO_GC_EVENT_PRE_START_WORLD:
        current.heap_bytes = (uint64_t)mono.gc_get_heap_size();
        break;
    case MONO_GC_EVENT_POST_START_WORLD:
        current.end = clock_ticks();
        break;
    case MONO_GC_EVENT_POST_START_WORLD_UNLOCKED:
        thread_doing = current.interrupted;
        if (settings.features & FEATURE_GC)
            write_pause();
        break;
    default:
        break;
    }
}

bool mono_listen_to_collector(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, gc_event, on_phase);
}
