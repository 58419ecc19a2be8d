/* The set-up functions that the table in features.c names. They install callbacks and EventPipe
 * listeners; the table says which events the runtime then sends to them. */
#ifndef PROFILER_ADAPTERS_CORECLR_FEATURE_TABLE_H
#define PROFILER_ADAPTERS_CORECLR_FEATURE_TABLE_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/options/options.h"

/* modules.c */
void coreclr_listen_to_modules(void);

/* threads.c */
void coreclr_listen_to_threads(void);

/* compiler.c */
void coreclr_listen_to_compiler(void);
void coreclr_keep_il_offsets(void);
void coreclr_warn_if_perf_map_is_useless(void);

/* collector.c */
void coreclr_listen_to_collector(void);
void coreclr_reset_collector(void);
void coreclr_flush_collector(void);

/* objects.c */
void coreclr_listen_to_exceptions(void);
void coreclr_listen_to_contention(void);
void coreclr_listen_to_every_allocation(void);
void coreclr_listen_to_pinned_allocations(void);
void coreclr_listen_to_sampled_allocations(void);
bool coreclr_runtime_samples_allocations(const struct options *options);

/* calls.c */
void coreclr_listen_to_calls(void);
bool coreclr_has_call_hooks(void);

/* shots.c */
void coreclr_listen_to_heap(void);
void coreclr_allow_heap_shots(void);
void coreclr_listen_to_moves(void);

/* statics.c */
void coreclr_listen_to_classes(void);

#endif
