#include "profiler/adapters/mono_log/managed.h"

#include "format/mlpd/mlpd.h"
#include "profiler/adapters/mono/api.h"
#include "profiler/core/epoch.h"
#include "profiler/heap/schedule.h"
#include "profiler/options/option_list.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/timers.h"
#include "profiler/session/runtime_worker.h"
#include "profiler/session/switches.h"

#include <pthread.h>
#include <string.h>

/* Mono runs these calls as foreign code, so waiting for the lock holds up no collection. */
static struct {
    pthread_mutex_t lock;
    struct stock_switches switches;
    void (*on_change)(void);
} state = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct stock_switches current(void)
{
    pthread_mutex_lock(&state.lock);
    struct stock_switches switches = state.switches;
    pthread_mutex_unlock(&state.lock);
    return switches;
}

static struct stock_switches *begin_change(void)
{
    pthread_mutex_lock(&state.lock);
    return &state.switches;
}

static void end_change(void)
{
    uint32_t frames = settings.max_frames;
    uint32_t levels = settings.call_levels;
    uint32_t hertz = settings.sample_hertz;
    struct options changed = {.features = launch.features};
    unsigned stopped = stock_switches_apply(&state.switches, &changed);
    settings_apply(&changed);
    switches_stop(stopped);
    switches_start(~stopped);
    if (frames != settings.max_frames || levels != settings.call_levels)
        epoch_forget_all(); /* and with it, what each thread remembers of its stack */
    if (hertz != settings.sample_hertz)
        timers_follow_switches();
    runtime_worker_wake();
    state.on_change();
    pthread_mutex_unlock(&state.lock);
}

static uint32_t clamp(int32_t value, uint32_t highest)
{
    return value < 0 ? 0 : (uint32_t)value < highest ? (uint32_t)value : highest;
}

/* clang-format off */
#define NUMBERS(X) \
    X(StackTraceFrames, frames, MLPD_FRAME_LIMIT) \
    X(CallDepth, call_depth, INT32_MAX) \
    X(HeapshotMode, shot_mode, SHOTS_BY_COUNT) \
    X(HeapshotMillisecondsFrequency, shot_ms, INT32_MAX) \
    X(HeapshotCollectionsFrequency, shot_collections, INT32_MAX)

#define EVENTS(X) \
    X(ExceptionEvents, FEATURE_EXCEPTION) X(MonitorEvents, FEATURE_MONITOR) \
    X(GCEvents, FEATURE_GC) X(GCAllocationEvents, FEATURE_ALLOC) X(GCMoveEvents, FEATURE_GC_MOVE) \
    X(GCRootEvents, FEATURE_GC_ROOT) X(GCHandleEvents, FEATURE_GC_HANDLE) \
    X(GCFinalizationEvents, FEATURE_FINALIZATION) X(CounterEvents, FEATURE_COUNTER) \
    X(JitEvents, FEATURE_CODE_BUFFER)
/* clang-format on */

#define NUMBER_ACCESSORS(name, member, highest)         \
    static int32_t Get##name(void)                      \
    {                                                   \
        return (int32_t)current().member;               \
    }                                                   \
    static void Set##name(int32_t value)                \
    {                                                   \
        begin_change()->member = clamp(value, highest); \
        end_change();                                   \
    }
NUMBERS(NUMBER_ACCESSORS)

static void set_events(unsigned feature, bool wanted)
{
    struct stock_switches *switches = begin_change();
    switches->events = wanted ? switches->events | feature : switches->events & ~feature;
    end_change();
}

#define EVENT_ACCESSORS(name, feature)              \
    static MonoBoolean Get##name(void)              \
    {                                               \
        return (current().events & (feature)) != 0; \
    }                                               \
    static void Set##name(MonoBoolean value)        \
    {                                               \
        set_events(feature, value);                 \
    }
EVENTS(EVENT_ACCESSORS)

static int32_t GetMaxStackTraceFrames(void)
{
    return MLPD_FRAME_LIMIT;
}

static void TriggerHeapshot(void)
{
    schedule_request();
    runtime_worker_wake();
}

static void GetSampleMode(int32_t *mode, int32_t *hertz)
{
    struct stock_switches switches = current();
    *mode = (int32_t)switches.sample_mode;
    *hertz = (int32_t)switches.hertz;
}

static MonoBoolean SetSampleMode(int32_t mode, int32_t hertz)
{
    if (mode < SAMPLES_NONE || mode > SAMPLES_BY_WALL || hertz < 1 || hertz > HERTZ_LIMIT)
        return false;
    struct stock_switches *switches = begin_change();
    switches->sample_mode = (enum sample_mode)mode;
    switches->hertz = (uint32_t)hertz;
    end_change();
    return true;
}

#define CALL(name) {"Mono.Profiler.Log.LogProfiler::" #name, (void (*)(void))(name)},
#define ACCESSOR_CALLS(name, ...) CALL(Get##name) CALL(Set##name)
static const struct {
    const char *name;
    void (*function)(void);
} calls[] = {NUMBERS(ACCESSOR_CALLS) EVENTS(ACCESSOR_CALLS) ACCESSOR_CALLS(SampleMode, )
                 CALL(GetMaxStackTraceFrames) CALL(TriggerHeapshot)};

void stock_serve_managed_code(struct stock_switches switches, void (*on_change)(void))
{
    state.switches = switches;
    state.on_change = on_change;
    for (size_t i = 0; i < ARRAY_LENGTH(calls); i++) {
        const void *address;
        memcpy(&address, &calls[i].function, sizeof address);
        mono.add_internal_call(calls[i].name, address);
    }
}
