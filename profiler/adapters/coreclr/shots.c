#include "profiler/adapters/coreclr/shots.h"

#include "profiler/adapters/coreclr/collectible_classes.h"
#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/forced_gc.h"
#include "profiler/adapters/coreclr/listeners.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "format/clr_events/payloads.h"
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
static void on_collection_history(struct span payload)
{
    if (!read_was_in_background(payload))
        collectible_classes_hide(shot.may_be_forced);
}

/* Another tool's walks are delivered too. */
static bool take_part_of_walk(void)
{
    if (shot.number && !shot.has_begun) {
        shot.has_begun = shot.is_whole = true;
        collection_begin(HEAP_GEN2, shot.number, true);
        collection_confirm();
    }
    return shot.number;
}

static void report_root(const struct root_payload *found)
{
    enum {
        STACK = 0,
        FINALIZER_QUEUE = 1,
        HANDLE = 2,
        IS_PINNING = 1,
        IS_WEAK = 2,
    };
    struct root_info root = {.kind = ROOT_RUNTIME, .name = "unnamed"};
    struct method_info method = {0};
    if (!found->object || (found->flags & IS_WEAK))
        return;
    if (found->kind == STACK && found->holder)
        coreclr_runtime.describe_method(found->holder, &method);
    if (found->kind == STACK)
        root = (struct root_info){.kind = ROOT_STACK, .name = method.name};
    else if (found->kind == FINALIZER_QUEUE)
        root = (struct root_info){.kind = ROOT_FINALIZER_QUEUE};
    else if (found->kind == HANDLE)
        root = (struct root_info){.kind = ROOT_HANDLE,
                                  .name = found->flags & IS_PINNING ? "pinned" : "normal"};
    collection_root(found->object, &root);
    free(method.name);
}

static void on_roots(struct span payload)
{
    struct root_payload root;
    for (uint32_t i = 0; take_part_of_walk() && read_bulk_root(payload, i, &root); i++)
        report_root(&root);
}

static void note_dependent(struct walk_notes *notes, const struct dependent_payload *found)
{
    struct dependent *dependents = array_reserve(notes->dependents, &notes->dependent_capacity,
                                                 notes->dependent_count + 1, sizeof *dependents);
    shot.is_whole &= dependents != NULL;
    if (!dependents)
        return;
    notes->dependents = dependents;
    dependents[notes->dependent_count++] =
        (struct dependent){found->handle, found->key, found->value};
}

static void on_dependents(struct span payload)
{
    struct dependent_payload found;
    for (uint32_t i = 0; take_part_of_walk() && read_bulk_dependent(payload, i, &found); i++)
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
    shot.is_whole &= runs != NULL;
    if (!runs)
        return;
    notes->runs = runs;
    runs[notes->run_count++] = (struct object_run){object, end};
}

static void on_objects(struct span payload)
{
    clr_id object;
    for (uint32_t i = 0; take_part_of_walk() && read_bulk_object(payload, i, &object); i++)
        note_object(&shot.notes, object);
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

static void on_moves(struct span payload)
{
    struct move_payload move;
    for (uint32_t i = 0; read_bulk_move(payload, i, &move); i++)
        origins_move_range(move.from, move.to, move.size);
}

void coreclr_listen_to_heap(void)
{
    event_pipe_listen(KEYWORD_GC, RUNTIME_GC_GLOBAL_HISTORY, on_collection_history);
    event_pipe_listen(KEYWORD_HEAP_WALK, RUNTIME_GC_BULK_ROOTS, on_roots);
    event_pipe_listen(KEYWORD_HEAP_WALK, RUNTIME_GC_BULK_DEPENDENTS, on_dependents);
    event_pipe_listen(KEYWORD_HEAP_WALK, RUNTIME_GC_BULK_OBJECTS, on_objects);
    if (origins_are_followed()) {
        origins_expect_ranges();
        event_pipe_listen(KEYWORD_MOVES, RUNTIME_GC_BULK_MOVES, on_moves);
    }
    forced_gc_listen();
    schedule_open();
}
