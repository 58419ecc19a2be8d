/* Folds the phases of a pause into one event, written once the world runs again. */
#include "profiler/clock.h"
#include "profiler/events.h"
#include "profiler/mono/listeners.h"

/* Mono holds its GC lock from the first phase of a pause to the last. */
static struct {
    uint64_t start;
    uint64_t end;
    uint64_t heap_bytes;
    uint32_t generation;
    bool collected;
} pause;

static void write_pause(void)
{
    uint64_t duration = pause.end > pause.start ? pause.end - pause.start : 0;
    if (pause.collected)
        record_collection(pause.end, (struct gc_row){.generation = pause.generation,
                                                     .pause = duration,
                                                     .heap_bytes = pause.heap_bytes});
    else
        record_pause(pause.end, duration);
}

static void on_phase(MonoProfiler *profiler UNUSED, MonoProfilerGCEvent phase, uint32_t generation,
                     mono_bool is_serial UNUSED)
{
    switch (phase) {
    case MONO_GC_EVENT_PRE_STOP_WORLD:
        pause.start = clock_ticks();
        pause.generation = 0;
        pause.collected = false;
        break;
    case MONO_GC_EVENT_END: /* a concurrent collection counts in the pause that ends it */
        pause.generation = generation > pause.generation ? generation : pause.generation;
        pause.collected = true;
        break;
    case MONO_GC_EVENT_PRE_START_WORLD:
        pause.heap_bytes = (uint64_t)mono.gc_get_heap_size();
        break;
    case MONO_GC_EVENT_POST_START_WORLD:
        pause.end = clock_ticks();
        break;
    case MONO_GC_EVENT_POST_START_WORLD_UNLOCKED:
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
