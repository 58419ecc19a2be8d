#include "profiler/adapters/coreclr/shots.h"

#include "profiler/adapters/coreclr/collectible_classes.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/forced_gc.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/shot_objects.h"
#include "profiler/base/array.h"
#include "profiler/heap/collection.h"
#include "profiler/heap/origins.h"
#include "profiler/heap/schedule.h"

/* One thread at a time walks the heap, under server GC too. */
static struct {
    uint32_t number; /* 0 between shots */
    bool may_be_forced;
    bool has_begun; /* the collection has turned out to have a walk */
    bool is_whole;
    struct walk_notes notes;
} shot;

void coreclr_begin_shot_if_due(bool is_full)
{
    shot.may_be_forced = forced_gc_note_collection();
    shot.number = shot.may_be_forced && is_full ? schedule_begin_full_collection() : 0;
}

/* This comes once in each collection, between its work and its walk. While a forced collection is
 * pending, ours or another tool's, the runtime walks the heap in any that stops the program, even
 * in a young one of the program's own. */
static void on_collection_history(struct clr_payload payload)
{
    if (!clr_read_was_background(payload))
        collectible_classes_hide(shot.may_be_forced);
}

/* Returns whether the walk is for our shot, as another tool's walks are delivered too. The first
 * event of ours begins the shot in the log. */
static bool accept_walk_event(void)
{
    if (shot.number && !shot.has_begun) {
        shot.has_begun = true;
        shot.is_whole = true;
        collection_begin(HEAP_GEN2, shot.number, true);
        collection_confirm();
    }
    return shot.number != 0;
}

static void report_root(const struct clr_root *found)
{
    struct root_info root = {.kind = ROOT_RUNTIME, .name = "unnamed"};
    struct method_info method = {0};
    if (!found->object || found->is_weak)
        return;
    if (found->kind == CLR_ROOT_STACK && found->holder)
        coreclr_runtime.describe_method(clr_id_from(found->holder), &method);
    if (found->kind == CLR_ROOT_STACK)
        root = (struct root_info){.kind = ROOT_STACK, .name = method.name};
    else if (found->kind == CLR_ROOT_FINALIZER_QUEUE)
        root = (struct root_info){.kind = ROOT_FINALIZER_QUEUE};
    else if (found->kind == CLR_ROOT_HANDLE)
        root = (struct root_info){.kind = ROOT_HANDLE,
                                  .name = found->is_pinning ? "pinned" : "normal"};
    collection_root(clr_id_from(found->object), &root);
    free(method.name);
}

static void on_roots(struct clr_payload payload)
{
    struct clr_root root;
    for (uint32_t i = 0; accept_walk_event() && clr_read_root(payload, i, &root); i++)
        report_root(&root);
}

static void note_dependent(struct walk_notes *notes, const struct clr_dependent_handle *found)
{
    struct dependent *dependents = array_reserve(notes->dependents, &notes->dependent_capacity,
                                                 notes->dependent_count + 1, sizeof *dependents);
    if (!dependents) {
        shot.is_whole = false;
        return;
    }
    notes->dependents = dependents;
    dependents[notes->dependent_count++] = (struct dependent){.handle = clr_id_from(found->handle),
                                                              .key = clr_id_from(found->key),
                                                              .value = clr_id_from(found->value)};
}

static void on_dependents(struct clr_payload payload)
{
    struct clr_dependent_handle found;
    for (uint32_t i = 0; accept_walk_event() && clr_read_dependent_handle(payload, i, &found); i++)
        if (found.key && found.value)
            note_dependent(&shot.notes, &found);
}

static void note_object(struct walk_notes *notes, clr_id object)
{
    const uint8_t *end = (const uint8_t *)object + coreclr_runtime.object_size(object);
    if (notes->run_count > 0 && notes->runs[notes->run_count - 1].end == object) {
        notes->runs[notes->run_count - 1].end = end;
        return;
    }
    struct object_run *runs =
        array_reserve(notes->runs, &notes->run_capacity, notes->run_count + 1, sizeof *runs);
    if (!runs) {
        shot.is_whole = false;
        return;
    }
    notes->runs = runs;
    runs[notes->run_count++] = (struct object_run){object, end};
}

static void on_objects(struct clr_payload payload)
{
    uint64_t object;
    for (uint32_t i = 0; accept_walk_event() && clr_read_live_object(payload, i, &object); i++)
        note_object(&shot.notes, clr_id_from(object));
}

uint32_t coreclr_finish_shot(const struct heap_ranges *ranges)
{
    if (!shot.has_begun)
        return 0;
    uint32_t number = shot.number;
    bool written = write_shot_objects(&shot.notes, ranges);
    uint64_t bytes[HEAP_COUNT];
    shot_end(written && shot.is_whole && shot.notes.run_count > 0, bytes);
    free(shot.notes.runs);
    free(shot.notes.dependents);
    shot.notes = (struct walk_notes){0};
    shot.number = 0;
    shot.has_begun = false;
    return number;
}

static void on_moves(struct clr_payload payload)
{
    struct clr_moved_range move;
    for (uint32_t i = 0; clr_read_moved_range(payload, i, &move); i++)
        origins_move_range((uintptr_t)move.from, (uintptr_t)move.to, (size_t)move.size);
}

void coreclr_listen_to_moves(void)
{
    origins_expect_ranges();
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_BULK_MOVED_RANGES, on_moves);
}

void coreclr_listen_to_heap(void)
{
    coreclr_listen_to_classes();
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_GLOBAL_HEAP_HISTORY, on_collection_history);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_BULK_ROOT_EDGE, on_roots);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_BULK_WEAK_TABLE_EDGE, on_dependents);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_GC_BULK_NODE, on_objects);
    forced_gc_listen();
}

void coreclr_allow_heap_shots(void)
{
    schedule_open();
    collectible_classes_forbid_unsafe_shots();
    forced_gc_tell_of_limits();
}
