/* Each listener sets the callbacks for one feature, or returns false if the runtime lacks them. */
#ifndef PROFILER_ADAPTERS_MONO_FEATURE_TABLE_H
#define PROFILER_ADAPTERS_MONO_FEATURE_TABLE_H

#include "profiler/adapters/mono/api.h"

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
bool mono_listen_to_monitors(MonoProfilerHandle handle);
bool mono_listen_to_calls(MonoProfilerHandle handle);

#endif
