#include "profiler/coreclr/shots.h"

#include "profiler/array.h"
#include "profiler/clock.h"
#include "profiler/coreclr/listeners.h"
#include "profiler/coreclr/metadata.h"
#include "profiler/coreclr/shot_objects.h"
#include "profiler/events.h"
#include "profiler/heap/collection.h"
#include "profiler/heap/origins.h"
#include "profiler/heap/schedule.h"
#include "profiler/helper_thread.h"

#define END_WALK ((clr_result)0x80004004)
#define COLLECTION_LIMIT_NS (60 * NS_PER_SECOND)

/* One thread at a time walks the heap, under server GC too. */
static struct {
    uint32_t number; /* 0 between shots */
    bool is_whole;
    bool is_walking; /* as far as the event mask goes */
    struct walk_notes notes;
} shot;

/* With this bit set from the start, the runtime collects only with the program stopped. It would
 * refuse it later otherwise. */
uint64_t coreclr_first_heap_mask(void)
{
    shot.is_walking = settings.features & SHOT_FEATURES;
    return shot.is_walking ? CLR_HEAP_WALKS : 0;
}

void coreclr_begin_shot_if_due(bool is_full)
{
    shot.number = is_full ? schedule_begin_full_collection() : 0;
    bool wanted = shot.number != 0 || (coreclr.mask & CLR_HEAP_WALKS);
    if (wanted != shot.is_walking && coreclr_set_mask(coreclr.mask | (wanted ? CLR_HEAP_WALKS : 0)))
        shot.is_walking = wanted;
    shot.is_whole = shot.is_walking;
    if (shot.number) {
        collection_begin(HEAP_GEN2, shot.number, true);
        collection_confirm();
    }
}

static void report_root(clr_id object, uint32_t kind, uint32_t flags, clr_id holder)
{
    enum {
        STACK = 1,
        FINALIZER_QUEUE = 2,
        HANDLE = 3,
        IS_PINNING = 1,
        IS_WEAK = 2,
    };
    struct root_info root = {.kind = ROOT_RUNTIME, .name = "unnamed"};
    struct method_info method = {0};
    if (!object || (flags & IS_WEAK))
        return;
    if (kind == STACK && holder)
        coreclr_runtime.describe_method(holder, &method);
    if (kind == STACK)
        root = (struct root_info){.kind = ROOT_STACK, .name = method.name};
    else if (kind == FINALIZER_QUEUE)
        root = (struct root_info){.kind = ROOT_FINALIZER_QUEUE};
    else if (kind == HANDLE)
        root = (struct root_info){.kind = ROOT_HANDLE,
                                  .name = flags & IS_PINNING ? "pinned" : "normal"};
    collection_root(object, &root);
    free(method.name);
}

static clr_result on_roots(CLR_SELF, uint32_t count, const clr_id *objects, const uint32_t *kinds,
                           const uint32_t *flags, const clr_id *holders)
{
    for (uint32_t i = 0; shot.number && i < count; i++)
        report_root(objects[i], kinds[i], flags[i], holders[i]);
    return CLR_OK;
}

static clr_result on_dependents(CLR_SELF, uint32_t count, const clr_id *keys, const clr_id *values,
                                const clr_id *handles)
{
    struct walk_notes *notes = &shot.notes;
    if (!shot.number)
        return CLR_OK;
    struct dependent *dependents =
        array_reserve(notes->dependents, &notes->dependent_capacity,
                      (size_t)notes->dependent_count + count, sizeof *dependents);
    shot.is_whole &= dependents != NULL;
    if (!dependents)
        return CLR_OK;
    notes->dependents = dependents;
    for (uint32_t i = 0; i < count; i++)
        if (keys[i] && values[i])
            dependents[notes->dependent_count++] =
                (struct dependent){handles[i], keys[i], values[i]};
    return CLR_OK;
}

static clr_result on_object(CLR_SELF, clr_id object, clr_id class UNUSED, uint32_t count UNUSED,
                            const clr_id *targets UNUSED)
{
    struct walk_notes *notes = &shot.notes;
    if (!shot.number)
        return END_WALK;
    const uint8_t *end = (const uint8_t *)object + coreclr_runtime.object_size(object);
    if (notes->run_count > 0 && notes->runs[notes->run_count - 1].end == object) {
        notes->runs[notes->run_count - 1].end = end;
        return CLR_OK;
    }
    struct object_run *runs =
        array_reserve(notes->runs, &notes->run_capacity, notes->run_count + 1, sizeof *runs);
    shot.is_whole &= runs != NULL;
    if (!runs)
        return END_WALK;
    notes->runs = runs;
    runs[notes->run_count++] = (struct object_run){object, end};
    return CLR_OK;
}

uint32_t coreclr_finish_shot(const struct heap_ranges *ranges)
{
    uint32_t number = shot.number;
    if (!number)
        return 0;
    bool written = write_shot_objects(&shot.notes, ranges);
    uint64_t bytes[HEAP_COUNT];
    shot_end(written && shot.is_whole && shot.notes.run_count > 0, bytes);
    free(shot.notes.runs);
    free(shot.notes.dependents);
    shot.notes = (struct walk_notes){0};
    shot.number = 0;
    return number;
}

static void *collect(void *unused)
{
    schedule_force(coreclr_runtime.collect);
    return unused;
}

void coreclr_collect_from_elsewhere(void)
{
    pthread_t thread;
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + COLLECTION_LIMIT_NS);
    if (helper_thread_start(&thread, "logprof-shot", collect) != 0 ||
        pthread_timedjoin_np(thread, NULL, &deadline) != 0 || schedule_is_owed())
        record_notice("the last heap shot could not be taken");
}

static clr_result on_moves(CLR_SELF, uint32_t count, const uintptr_t *from, const uintptr_t *to,
                           const size_t *sizes)
{
    for (uint32_t i = 0; i < count; i++)
        origins_move_range(from[i], to[i], sizes[i]);
    return CLR_OK;
}

void coreclr_listen_to_heap(void)
{
    CLR_LISTEN(RootReferences2, on_roots);
    CLR_LISTEN(ConditionalWeakTableElementReferences, on_dependents);
    CLR_LISTEN(ObjectReferences, on_object);
    if (origins_are_followed()) {
        origins_expect_ranges();
        coreclr.mask |= CLR_HEAP_WALKS; /* the bit for moves alone brings none */
        CLR_LISTEN(MovedReferences2, on_moves);
    }
    record_notice("heap shots need background collection off, so full collections pause the "
                  "program for longer than they do without `heapshot` or `control`");
    schedule_open();
}
