#include "profiler/adapters/coreclr/forced_gc.h"

#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"
#include "profiler/core/tracking.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/settings.h"
#include "profiler/session/runtime_worker.h"

#define COLLECTION_LIMIT_NS (60 * NS_PER_SECOND)
#define SHOT_POLL_NS (NS_PER_MS / 5)
#define SHOT_START_LIMIT_NS (5 * NS_PER_SECOND)

enum {
    TRIES = 3, /* the runtime may let another collection stand for the one that is asked for */

    /* Results of GC._StartNoGCRegion(). */
    REGION_STARTED = 0,
    REGION_ALREADY_IN_PROGRESS = 3,
};

static struct {
    pthread_mutex_t lock; /* held throughout a forced collection */
    bool is_wanted;       /* set at launch */
    atomic_bool misses_collect_calls;
    atomic_bool has_program;
    atomic_bool is_forcing;
    atomic_uint regions_starting;
    atomic_bool is_in_region;
} gc = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool is_in_no_gc_region(void)
{
    return gc.regions_starting > 0 || gc.is_in_region;
}

static bool may_collect(void)
{
    return gc.has_program && !is_in_no_gc_region();
}

void forced_gc_note_program_loaded(void)
{
    gc.has_program = true;
    runtime_worker_wake();
}

void forced_gc_run(void)
{
    if (!lock_if_tracking(&gc.lock))
        return;
    gc.is_forcing = true;
    for (int tries = 0; tries < TRIES && schedule_is_pending() && may_collect(); tries++)
        CLR_FUNCTION(coreclr.info, ForceGC)(coreclr.info);
    gc.is_forcing = false;
    pthread_mutex_unlock(&gc.lock);
}

static void run_collection(void)
{
    schedule_force(forced_gc_run);
}

/* The runtime takes the calling thread to be in managed code, and waits for it before it collects.
 * Listing the threads waits for the lock that a collection holds, and so lets that go on. */
static void yield_to_collector(void)
{
    struct clr_object *threads;
    if (CLR(EnumThreads, &threads))
        CLR_FUNCTION(threads, Release)(threads);
    clock_sleep(NS_PER_MS);
}

/* This is the last event before the runtime stops sending them, which is before its shutdown. The
 * calling thread has run managed code, and so may not force a collection itself. */
static void on_program_exiting(struct clr_payload payload UNUSED)
{
    if (is_recording(FEATURE_HEAPSHOT_ON_SHUTDOWN))
        schedule_request();
    uint64_t last_ticket = schedule_last_ticket(); /* the clock may ask for more meanwhile */
    static struct helper_thread collector = {.name = "logprof-shot", .run = run_collection};
    if (schedule_is_pending() && helper_thread_start(&collector) == 0) {
        uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + COLLECTION_LIMIT_NS;
        while (helper_thread_is_running(&collector) && clock_ns(CLOCK_MONOTONIC) < deadline)
            yield_to_collector();
    }
    if (schedule_is_open() && !schedule_has_served(last_ticket))
        record_notice(is_in_no_gc_region()
                          ? "the last heap shot is left out, as the program ended in a no-GC region"
                          : "the last heap shot could not be taken");
    schedule_close();
}

/* A region that the program overruns ends with a collection, and without a call. */
bool forced_gc_note_collection(void)
{
    if (atomic_exchange(&gc.is_in_region, false))
        runtime_worker_wake();
    return gc.is_forcing;
}

/* Taking the lock lets a collection that was already decided on go first. */
static void on_region_starting(void)
{
    gc.regions_starting++;
    if (lock_if_tracking(&gc.lock))
        pthread_mutex_unlock(&gc.lock);
}

static void on_region_started(int32_t status)
{
    if (status != REGION_ALREADY_IN_PROGRESS)
        gc.is_in_region = status == REGION_STARTED;
    gc.regions_starting--;
    runtime_worker_wake();
}

static void on_region_ended(int32_t status UNUSED)
{
    gc.is_in_region = false;
    runtime_worker_wake();
}

/* The shot that is due at a GC.Collect() has to show the heap as it is then, so the caller waits.
 */
static void on_program_collected(int32_t unused UNUSED)
{
    uint64_t deadline = clock_ns(CLOCK_MONOTONIC) + SHOT_START_LIMIT_NS;
    while (settings.shot_collections && schedule_is_pending() && may_collect() &&
           clock_ns(CLOCK_MONOTONIC) < deadline)
        clock_sleep(SHOT_POLL_NS);
}

void forced_gc_tell_of_limits(void)
{
    if (gc.misses_collect_calls && settings.shot_collections)
        record_notice("on this runtime, a heap shot may come a little after its GC.Collect()");
}

void forced_gc_follow_program(const struct core_library *library)
{
    static const char16_t type[] = u"System.GC";
    if (!gc.is_wanted)
        return;
    if (!il_wrap_calls(library, type, u"_EndNoGCRegion",
                       (struct il_hooks){.after = on_region_ended}) ||
        !il_wrap_calls(library, type, u"_StartNoGCRegion",
                       (struct il_hooks){.before = on_region_starting,
                                         .after = on_region_started,
                                         .has_result = true}))
        record_lasting_notice(
            "this runtime's no-GC regions cannot be seen, so a heap shot may end one");
    gc.misses_collect_calls = !il_wrap_calls(library, type, u"_Collect",
                                             (struct il_hooks){.after = on_program_collected});
    forced_gc_tell_of_limits();
}

void forced_gc_listen(void)
{
    gc.is_wanted = true;
    il_patches_listen();
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_APP_DOMAIN_UNLOAD, on_program_exiting);
}
