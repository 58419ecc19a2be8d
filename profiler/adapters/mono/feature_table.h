/* The one table of what each feature needs from Mono, and the functions that it names.
 * Each listener sets the callbacks for one feature, or returns false if the runtime lacks them. */
#ifndef PROFILER_ADAPTERS_MONO_FEATURE_TABLE_H
#define PROFILER_ADAPTERS_MONO_FEATURE_TABLE_H

#include "profiler/adapters/mono/api.h"
#include "profiler/options/options.h"

bool mono_listen_to_loader(MonoProfilerHandle handle);
bool mono_listen_to_compiler(MonoProfilerHandle handle);
bool mono_listen_to_collector(MonoProfilerHandle handle);
bool mono_listen_to_heap(MonoProfilerHandle handle);
bool mono_listen_to_moves(MonoProfilerHandle handle);
bool mono_listen_to_handles(MonoProfilerHandle handle);
bool mono_listen_to_finalizers(MonoProfilerHandle handle);
bool mono_listen_to_counters(MonoProfilerHandle handle);
bool mono_listen_to_allocations(MonoProfilerHandle handle);
bool mono_listen_to_exceptions(MonoProfilerHandle handle);
bool mono_read_exception_messages(MonoProfilerHandle handle);
bool mono_listen_to_monitors(MonoProfilerHandle handle);
bool mono_listen_to_calls(MonoProfilerHandle handle);

/* Call this on each thread as it starts, so that it can be named as the holder of a monitor. */
void mono_note_small_id(void);

/* The features that have callbacks of their own. Those that can begin late are set for the first
 * recording that wants them. The others need the runtime's start-up, or its compiler's help. */
static const struct mono_listener {
    bool (*listen)(MonoProfilerHandle handle);
    unsigned features;
    bool needs_helper_threads;
    bool can_begin_late;
} mono_listeners[] UNUSED = {
    {mono_listen_to_heap, SHOT_FEATURES | FEATURE_GC_ROOT, .needs_helper_threads = true},
    {mono_listen_to_counters, FEATURE_COUNTER, .needs_helper_threads = true,
     .can_begin_late = true},
    {mono_listen_to_moves, FEATURE_GC_MOVE, .can_begin_late = true},
    {mono_listen_to_handles, FEATURE_GC_HANDLE, .can_begin_late = true},
    {mono_listen_to_finalizers, FEATURE_FINALIZATION, .can_begin_late = true},
    {mono_listen_to_allocations, ALLOC_FEATURES, .can_begin_late = false},
    {mono_read_exception_messages, FEATURE_EXCEPTION_MESSAGES, .can_begin_late = true},
    {mono_listen_to_exceptions, FEATURE_EXCEPTION, .can_begin_late = true},
    {mono_listen_to_monitors, FEATURE_MONITOR, .can_begin_late = true},
    {mono_listen_to_calls, FEATURE_CALLS | FEATURE_WAITS, .can_begin_late = false},
};

#endif
