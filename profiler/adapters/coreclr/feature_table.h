/* The one table of what each feature needs from .NET, and the set-up functions that it names. Those
 * install callbacks and EventPipe listeners; the table says which events the runtime then sends to
 * them. features.c acts on it. */
#ifndef PROFILER_ADAPTERS_CORECLR_FEATURE_TABLE_H
#define PROFILER_ADAPTERS_CORECLR_FEATURE_TABLE_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/adapters/coreclr/blocking_calls.h"
#include "profiler/adapters/coreclr/boxing.h"
#include "profiler/adapters/coreclr/contention.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/faults.h"
#include "profiler/adapters/coreclr/lock_class.h"
#include "profiler/adapters/coreclr/outside_callbacks.h"
#include "profiler/events/events.h"
#include "profiler/heap/origins.h"
#include "profiler/options/options.h"

/* module_events.c */
void coreclr_listen_to_modules(void);

/* threads.c */
void coreclr_listen_to_threads(void);

/* compiler.c */
void coreclr_listen_to_compiler(void);
void coreclr_find_lines_for_jitdump(void);
void coreclr_warn_if_perf_map_is_useless(void);

/* collector.c */
void coreclr_listen_to_collector(void);
void coreclr_reset_collector(void);
void coreclr_flush_collector(void);

/* objects.c */
void coreclr_listen_to_exceptions(void);
void coreclr_listen_to_every_allocation(void);
void coreclr_listen_to_pinned_allocations(void);
void coreclr_listen_to_sampled_allocations(void);
bool coreclr_runtime_samples_allocations(const struct options *options);

/* calls.c */
void coreclr_listen_to_calls(void);
bool coreclr_has_call_hooks(void);
bool coreclr_hooks_calls_of(clr_id function);

/* Call this before a dynamic method is compiled. The runtime gives those no hooks. */
void coreclr_note_uncounted_method(clr_id function);

/* shots.c */
void coreclr_listen_to_heap(void);
void coreclr_allow_heap_shots(void);
void coreclr_listen_to_moves(void);

/* statics.c */
void coreclr_listen_to_classes(void);

/* What a feature needs from the runtime. */
struct needs {
    uint64_t mask;
    struct event_keywords keywords;
    void (*set_up)(void); /* may be null */
};

struct feature_row {
    unsigned serves;   /* the features that this row provides */
    unsigned also_for; /* features that turn it on too, where that is possible */
    bool (*applies)(const struct options *options); /* a further condition; may be null */
    bool is_always_on; /* whatever the options, and between recordings */

    /* If this is false, the row works only in a process that was launched with it. If it is true,
     * for_process may have a set-up, which runs at first use, but no mask and no keywords. */
    bool can_begin_late;
    struct needs for_process;
    struct needs for_recording;
};

static inline bool needs_every_allocation(const struct options *options)
{
    return (options->features & ALLOC_FEATURES) && !coreclr_runtime_samples_allocations(options);
}

static inline bool needs_only_pinned_allocations(const struct options *options)
{
    return !needs_every_allocation(options);
}

static inline bool follows_origins(const struct options *options UNUSED)
{
    return origins_are_followed();
}

static inline bool has_lock_class(const struct options *options UNUSED)
{
    return runtime_has_lock_class();
}

static inline bool has_call_hooks(const struct options *options UNUSED)
{
    return coreclr_has_call_hooks();
}

static inline bool lacks_call_hooks(const struct options *options UNUSED)
{
    return !coreclr_has_call_hooks();
}

static inline void note_missing_call_hooks(void)
{
    record_limit((struct notice_scope){.with = FEATURE_CALLS},
                 "logprof has no hooks for .NET's calls on this CPU, so none is recorded");
}

/* clang-format off */
static const struct feature_row feature_rows[] UNUSED = {
    /* Modules, threads and generated code are needed to make sense of any stack. */
    {.is_always_on = true,
     .for_process = {.mask = CLR_MODULE_LOADS, .set_up = coreclr_listen_to_modules}},

    {.is_always_on = true,
     .for_process = {.mask = CLR_THREADS, .set_up = coreclr_listen_to_threads}},

    {.serves = FEATURE_JIT | FEATURE_LINES, .is_always_on = true,
     .for_process = {.mask = CLR_COMPILATIONS | CLR_DYNAMIC_METHOD_UNLOADS | CLR_STACK_WALKS |
                             CLR_EVENT_PIPE,
                     .keywords.verbose[PROVIDER_RUNTIME] = CLR_KEYWORD_JIT,
                     .keywords.verbose[PROVIDER_PRIVATE] = CLR_KEYWORD_RICH_DEBUG_INFO,
                     .set_up = coreclr_listen_to_compiler}},

    /* The sampler must know of every pause. */
    {.is_always_on = true,
     .for_process = {.mask = CLR_SUSPENSIONS, .set_up = coreclr_listen_to_collector}},

    /* Throws also tell how the program ends, and when the handling of a fault is over. */
    {.serves = FEATURE_EXCEPTION | FEATURE_EXCEPTION_MESSAGES, .is_always_on = true,
     .for_process = {.mask = CLR_EXCEPTIONS, .set_up = coreclr_listen_to_exceptions}},

    /* These need nothing from the runtime. */
    {.serves = FEATURE_CONTROL | FEATURE_PAUSED, .can_begin_late = true},

    /* Each thread needs a larger signal stack, which it can get only as it starts. */
    {.serves = FEATURE_SAMPLE | FEATURE_WALL_SAMPLE, .also_for = FEATURE_CONTROL,
     .for_process = {.set_up = faults_expect_samples}},

    {.serves = FEATURE_PERFMAP,
     .for_process = {.set_up = coreclr_warn_if_perf_map_is_useless}},

    {.serves = FEATURE_JITDUMP,
     .for_process = {.mask = CLR_NO_PRECOMPILED_CODE, .set_up = coreclr_find_lines_for_jitdump}},

    {.serves = FEATURE_GC, .also_for = SHOT_FEATURES, .can_begin_late = true,
     .for_recording = {.mask = CLR_COLLECTIONS,
                       .keywords.informational[PROVIDER_RUNTIME] = CLR_KEYWORD_GC,
                       .set_up = coreclr_reset_collector}},

    /* The runtime reports pinned allocations only together with large ones. */
    {.also_for = FEATURE_GC, .applies = needs_only_pinned_allocations, .can_begin_late = true,
     .for_recording = {.mask = CLR_LARGE_ALLOCATIONS | CLR_PINNED_ALLOCATIONS,
                       .set_up = coreclr_listen_to_pinned_allocations}},

    {.serves = FEATURE_ALLOC_SAMPLE, .applies = coreclr_runtime_samples_allocations,
     .can_begin_late = true,
     .for_process = {.set_up = coreclr_listen_to_sampled_allocations},
     .for_recording = {.keywords.informational[PROVIDER_RUNTIME] = CLR_KEYWORD_ALLOCATION_SAMPLING}},

    {.serves = ALLOC_FEATURES, .applies = needs_every_allocation,
     .for_process = {.mask = CLR_ALLOW_ALLOCATION_CALLBACKS | CLR_PRECOMPILED_CODE_SEARCHES,
                     .set_up = boxing_listen},
     .for_recording = {.mask = CLR_ALLOCATIONS, .set_up = coreclr_listen_to_every_allocation}},

    {.serves = FEATURE_MONITOR, .can_begin_late = true,
     .for_process = {.set_up = contention_listen},
     .for_recording = {.keywords.informational[PROVIDER_RUNTIME] = CLR_KEYWORD_CONTENTION,
                       .set_up = lock_class_tell_of_limits}},

    {.also_for = FEATURE_MONITOR | FEATURE_CONTROL, .applies = has_lock_class,
     .for_process = {.mask = CLR_PRECOMPILED_CODE_SEARCHES, .set_up = lock_class_listen}},

    {.also_for = FEATURE_REQUESTS | FEATURE_AWAITS | FEATURE_WAITS,
     .for_process = {.keywords.informational[PROVIDER_OWN] = OWN_KEYWORD,
                     .set_up = outside_callbacks_listen}},

    {.serves = FEATURE_WAITS,
     .for_process = {.mask = CLR_PRECOMPILED_CODE_SEARCHES, .set_up = blocking_calls_listen}},

    /* The managed hook has to run before the program does; see managed_hook.h. */
    {.serves = FEATURE_REQUESTS,
     .for_process = {.mask = CLR_PRECOMPILED_CODE_SEARCHES, .set_up = il_patches_listen}},

    {.serves = FEATURE_AWAITS,
     .for_process = {.mask = CLR_PRECOMPILED_CODE_SEARCHES, .set_up = il_patches_listen}},

    /* The hooks are compiled into the methods. */
    {.serves = FEATURE_CALLS, .applies = has_call_hooks,
     .for_process = {.mask = CLR_CALLS, .set_up = coreclr_listen_to_calls}},

    {.serves = FEATURE_CALLS, .applies = lacks_call_hooks,
     .for_recording = {.set_up = note_missing_call_hooks}},

    /* Heap shots need to have seen every class load, and every no-GC region begin and end. */
    {.serves = FEATURE_HEAPSHOT | FEATURE_HEAPSHOT_ON_SHUTDOWN, .also_for = FEATURE_CONTROL,
     .for_process = {.mask = CLR_CLASS_LOADS | CLR_COLLECTIONS | CLR_PRECOMPILED_CODE_SEARCHES,
                     .set_up = coreclr_listen_to_heap},
     .for_recording = {.keywords.informational[PROVIDER_RUNTIME] =
                           CLR_KEYWORD_GC | CLR_KEYWORD_GC_HEAP_DUMP | CLR_KEYWORD_LOADER,
                       .set_up = coreclr_allow_heap_shots}},

    /* To tell where the objects of a heap shot were allocated, their moves are followed. */
    {.also_for = FEATURE_ALLOC, .applies = follows_origins, .can_begin_late = true,
     .for_process = {.set_up = coreclr_listen_to_moves},
     .for_recording = {.keywords.informational[PROVIDER_RUNTIME] = CLR_KEYWORD_GC_MOVEMENT}},
};
/* clang-format on */

#endif
