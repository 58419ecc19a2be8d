/* The adapter behind logprof.h. Its handles are keys of metadata_copy_runtime. */
#include "include/logprof.h"

#include "profiler/core/thread_registry.h"
#include "profiler/events/allocations.h"
#include "profiler/events/calls.h"
#include "profiler/events/events.h"
#include "profiler/events/operations.h"
#include "profiler/options/settings.h"
#include "profiler/runtime/metadata_copy.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/launch.h"

#include <endian.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Copies as much of the caller's structure as both sides know; TO is already zero. */
static void read_sized(void *to, size_t size, const void *from)
{
    size_t given = *(const size_t *)from;
    memcpy(to, from, given < size ? given : size);
}

/* This also holds while those features are stopped, as `logprof control` may start them. */
static bool records(unsigned features)
{
    return epochs_running() && (settings.features & features);
}

/* Whether to report something about HANDLE. Code and images are taken between recordings too. */
static bool can_report(const void *handle)
{
    if (!handle)
        count_lost_event();
    return handle && is_tracking();
}

static enum logprof_status status_of(enum start_result result)
{
    if (result == START_OK)
        return LOGPROF_OK;
    return result == START_FAILED ? LOGPROF_FAILED : LOGPROF_BAD_OPTIONS;
}

enum logprof_status logprof_start(const char *runtime, const char *options)
{
    struct failure failure = {0};
    enum start_result result = launch_join(runtime, options ? options : "", &failure);
    launch_report(result, &failure);
    return status_of(result);
}

enum logprof_status logprof_try_start(const char *runtime, const char *options, char *message,
                                      size_t message_size)
{
    struct failure failure = {0};
    enum start_result result = launch_join(runtime, options ? options : "", &failure);
    if (result == START_HELP)
        (void)FAIL(&failure,
                   "the option help starts no recording; `man 7 logprof` lists the options");
    snprintf(message, message_size, "%s", failure.text);
    return status_of(result);
}

void logprof_stop(void)
{
    launch_leave();
}

unsigned logprof_recording(void)
{
    return (records(ALLOC_FEATURES) ? LOGPROF_ALLOCATIONS : 0U) |
           (records(FEATURE_CALLS) ? LOGPROF_CALLS : 0U) |
           (records(FEATURE_GC) ? LOGPROF_COLLECTIONS : 0U) |
           (records(FEATURE_REQUESTS) ? LOGPROF_OPERATIONS : 0U);
}

uint64_t logprof_clock(void)
{
    return epochs_running() ? clock_ticks() : 0;
}

static uint64_t ticks_since(uint64_t start, uint64_t now)
{
    return start && start < now ? now - start : 0;
}

static struct image_info image_named(const char *assembly, const char *path, const char *mvid)
{
    return (struct image_info){!assembly && path ? "" : assembly, path, mvid};
}

static struct method_info read_definition(const struct logprof_definition *definition)
{
    struct logprof_definition known = {0};
    read_sized(&known, sizeof known, definition);
    return (struct method_info){.name = (char *)known.name,
                                .image = image_named(known.assembly, known.path, known.mvid),
                                .token = known.token};
}

logprof_method *logprof_define_method(const struct logprof_definition *definition)
{
    struct method_info info = read_definition(definition);
    return (logprof_method *)method_info_copy(&info);
}

logprof_class *logprof_define_class(const struct logprof_definition *definition)
{
    struct method_info info = read_definition(definition);
    return (logprof_class *)class_info_copy(&(struct class_info){info.name, info.image, 0});
}

void logprof_release_method(logprof_method *method)
{
    epoch_forget(TABLE_METHODS, method);
    free(method);
}

void logprof_release_class(logprof_class *type)
{
    epoch_forget(TABLE_CLASSES, type);
    free(type);
}

void logprof_define_thread(const char *name)
{
    if (!is_tracking())
        return;
    record_thread_start();
    threads_rename_by_handle(pthread_self(), name);
}

_Static_assert((int)LOGPROF_PDB_PORTABLE == (int)PDB_PORTABLE &&
                   (int)LOGPROF_PDB_WINDOWS == (int)PDB_WINDOWS,
               "one is read as the other");

static void take_given_entries(const struct logprof_image *image, struct image_identity *identity)
{
    struct codeview_entry *pdb = &identity->codeview;
    if (image->pdb_guid && image->pdb_format < PDB_FORMAT_COUNT) {
        *pdb = (struct codeview_entry){(enum pdb_format)image->pdb_format, "", image->pdb_age,
                                       image->pdb_stamp, image->pdb_path};
        snprintf(pdb->guid, sizeof pdb->guid, "%s", image->pdb_guid);
    }
    struct perf_map_entry *map = &identity->perf_map;
    if (image->map_signature) {
        *map = (struct perf_map_entry){"", image->map_version, image->map_path};
        snprintf(map->signature, sizeof map->signature, "%s", image->map_signature);
    }
}

void logprof_image_load(const struct logprof_image *image)
{
    struct logprof_image known = {0};
    read_sized(&known, sizeof known, image);
    struct image_info info = image_named(known.assembly, known.path, known.mvid);
    if (!can_report(info.name))
        return;
    struct image_memory memory = {known.address, known.image_size,
                                  known.address && known.layout != LOGPROF_LAYOUT_FLAT};
    struct image_identity identity = {0};
    if (known.layout == LOGPROF_LAYOUT_FLAT || known.layout == LOGPROF_LAYOUT_MAPPED)
        identity = read_image_identity(&memory);
    take_given_entries(&known, &identity);
    record_identified_image_load(&info, memory, &identity);
}

void logprof_image_unload(const struct logprof_image *image)
{
    struct logprof_image known = {0};
    read_sized(&known, sizeof known, image);
    struct image_info info = image_named(known.assembly, known.path, known.mvid);
    if (!can_report(info.name))
        return;
    sampler_catch_up();
    record_image_unload(&info, known.address);
}

_Static_assert(sizeof(struct logprof_il_offset) == sizeof(struct code_il_offset),
               "one is read as the other");
_Static_assert(sizeof(struct logprof_line) == sizeof(struct code_line) &&
                   offsetof(struct logprof_line, line) == offsetof(struct code_line, line),
               "one is read as the other");

void logprof_code_load(const struct logprof_code *code)
{
    struct logprof_code known = {0};
    read_sized(&known, sizeof known, code);
    uint64_t now = clock_ticks();
    uint64_t ticks = ticks_since(known.start, now);
    if (can_report(known.method))
        record_compilation(
            &metadata_copy_runtime,
            &(struct code_info){.method = known.method,
                                .start = known.address,
                                .size = known.code_size,
                                .lines = (const struct code_line *)known.lines,
                                .line_count = known.line_count,
                                .il_offsets = (const struct code_il_offset *)known.il_offsets,
                                .il_offset_count = known.il_offset_count},
            (struct compile_time){.began_at = now - ticks, .ticks = ticks});
}

void logprof_code_move(const void *from, const void *to)
{
    record_code_move(from, to);
}

void logprof_code_unload(const void *address, size_t size)
{
    record_code_unload(address, size);
}

static uint64_t optional_heap(const struct logprof_collection *collection, enum logprof_heap heap)
{
    return collection->known_heaps & 1U << heap ? collection->heaps[heap] + 1 : 0;
}

void logprof_collection(const struct logprof_collection *collection)
{
    if (!epochs_running() || !is_recording(FEATURE_GC))
        return;
    struct logprof_collection known = {0};
    read_sized(&known, sizeof known, collection);
    uint64_t now = clock_ticks();
    record_collection(now, (struct gc_row){.generation = known.generation,
                                           .pause = ticks_since(known.start, now),
                                           .heap_bytes = known.heap_bytes,
                                           .gen0 = optional_heap(&known, LOGPROF_HEAP_GEN0),
                                           .gen1 = optional_heap(&known, LOGPROF_HEAP_GEN1),
                                           .gen2 = optional_heap(&known, LOGPROF_HEAP_GEN2),
                                           .loh = optional_heap(&known, LOGPROF_HEAP_LARGE),
                                           .poh = optional_heap(&known, LOGPROF_HEAP_PINNED)});
}

void logprof_allocation(const logprof_class *type, uint64_t bytes)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    struct runtime runtime = metadata_copy_runtime;
    runtime.walk_stack = calls_walk_open;
    unsigned active = atomic_load_explicit(&active_features, memory_order_relaxed);
    if (!(active & ALLOC_FEATURES) || !can_report(type))
        return;
    if (active & FEATURE_ALLOC)
        record_allocation(&runtime, type, &bytes, &caller);
    else
        sample_allocation(&runtime, type, bytes, caller);
}

/* Without `calls` they are still followed, for the stacks of allocations. */
void logprof_enter(const logprof_method *method)
{
    if (records(FEATURE_CALLS | ALLOC_FEATURES) && can_report(method))
        record_enter(&metadata_copy_runtime, method);
}

void logprof_leave(const logprof_method *method)
{
    if (records(FEATURE_CALLS | ALLOC_FEATURES) && can_report(method))
        record_leave(method);
}

void logprof_span_begin(const char *name)
{
    if (epochs_running())
        record_span_begin(name);
}

void logprof_span_end(void)
{
    if (epochs_running())
        record_span_end();
}

logprof_operation logprof_operation_begin(const char *route, const uint8_t *trace_id)
{
    uint64_t halves[2] = {0};
    if (!records(FEATURE_REQUESTS))
        return 0;
    if (trace_id)
        memcpy(halves, trace_id, sizeof halves);
    return operation_begin(operation_name_of(route),
                           (struct trace_id){be64toh(halves[0]), be64toh(halves[1])},
                           UNKNOWN_BYTES);
}

logprof_operation logprof_operation_switch(logprof_operation operation)
{
    logprof_operation previous = operation_current();
    if (operation && records(FEATURE_REQUESTS))
        record_thread_start();
    operation_switch(operation, 0, UNKNOWN_BYTES);
    return previous;
}

void logprof_operation_end(logprof_operation operation, int status)
{
    operation_end(operation, status, UNKNOWN_BYTES);
}
