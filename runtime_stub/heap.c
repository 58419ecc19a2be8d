/* A generational, moving collector. Small objects start in the nursery, and move out of it if they
 * survive. Large and pinned ones have heaps of their own, which go with generation 2. */
#include "runtime_stub/profiler.h"

#include <inttypes.h>
#include <string.h>

enum {
    NURSERY_SIZE = 256 << 10,
    LARGE_OBJECT_SIZE = 85000,
    OLDEST_GENERATION = LOGPROF_HEAP_GEN2,
    HEAP_COUNT = LOGPROF_HEAP_PINNED + 1,
};

static struct {
    pthread_rwlock_t world; /* read-locked by a thread that holds an object, so it cannot move */
    _Alignas(struct object) guint8 nursery[NURSERY_SIZE];
    atomic_size_t nursery_used;
    pthread_mutex_t lock; /* guards the fields below while the world is running */
    GSList *outside_nursery;
    struct object *roots[ROOT_COUNT];
    guint64 sizes[HEAP_COUNT]; /* as of the last collection */
    guint collections;
} heap = {.world = PTHREAD_RWLOCK_INITIALIZER, .lock = PTHREAD_MUTEX_INITIALIZER};

gsize heap_size(void)
{
    gsize size = NURSERY_SIZE;
    for (int i = LOGPROF_HEAP_GEN1; i < HEAP_COUNT; i++)
        size += heap.sizes[i];
    return size;
}

/* Marks the objects of one root's list, and copies those in the nursery out of it. */
static void mark_and_evacuate(struct object **reference)
{
    for (; *reference; reference = &(*reference)->next) {
        struct object *object = *reference;
        if (object->heap == LOGPROF_HEAP_GEN0 && !object->moved_to) {
            object->moved_to = g_memdup2(object, object->size);
            heap.outside_nursery = g_slist_prepend(heap.outside_nursery, object->moved_to);
        }
        *reference = object->moved_to ? object->moved_to : object;
        (*reference)->marked = TRUE;
    }
}

/* Frees the dead of the collected generations, promotes their survivors, and sums up the heaps. */
static void sweep(guint generation)
{
    GSList *kept = NULL;
    memset(heap.sizes, 0, sizeof heap.sizes);
    for (GSList *link = heap.outside_nursery; link; link = link->next) {
        struct object *object = link->data;
        gboolean collected = MIN(object->heap, OLDEST_GENERATION) <= generation;
        if (collected && !object->marked) {
            g_free(object);
            continue;
        }
        if (collected && object->heap < OLDEST_GENERATION)
            object->heap++;
        object->marked = FALSE;
        heap.sizes[object->heap] += object->size;
        kept = g_slist_prepend(kept, object);
    }
    g_slist_free(heap.outside_nursery);
    heap.outside_nursery = kept;
}

static void report(guint generation, guint64 start)
{
    struct logprof_collection collection = {.size = sizeof collection,
                                            .generation = generation,
                                            .start = start,
                                            .heap_bytes = heap_size(),
                                            .known_heaps = (1U << HEAP_COUNT) - 1};
    memcpy(collection.heaps, heap.sizes, sizeof heap.sizes);
    REPORT(collection, &collection);

    g_autoptr(GString) name = g_string_new(NULL);
    g_string_printf(name, "%u: generation %u, heaps", heap.collections++, generation);
    for (int i = 0; i < HEAP_COUNT; i++)
        g_string_append_printf(name, " %" PRIu64, collection.heaps[i]);
    truth_add("gc", name->str, collection.heap_bytes);
}

/* Collects unless the nursery has NEEDED bytes free, as it may if another thread has just
 * collected. */
static void collect(guint generation, gsize needed)
{
    guint64 start = profiler.clock ? profiler.clock() : 0;
    pthread_rwlock_wrlock(&heap.world);
    if (heap.nursery_used + needed > NURSERY_SIZE) {
        for (int root = 0; root < ROOT_COUNT; root++)
            mark_and_evacuate(&heap.roots[root]);
        sweep(generation);
        heap.nursery_used = 0;
        heap.sizes[LOGPROF_HEAP_GEN0] = NURSERY_SIZE;
        report(generation, start);
    }
    pthread_rwlock_unlock(&heap.world);
}

void stub_collect(guint generation)
{
    collect(generation, NURSERY_SIZE + 1); /* more than can ever be free */
}

void stub_pause(void)
{
    static const MonoProfilerGCEvent phases[] = {
        MONO_GC_EVENT_PRE_STOP_WORLD, MONO_GC_EVENT_POST_STOP_WORLD, MONO_GC_EVENT_PRE_START_WORLD,
        MONO_GC_EVENT_POST_START_WORLD, MONO_GC_EVENT_POST_START_WORLD_UNLOCKED};
    pthread_rwlock_wrlock(&heap.world);
    for (gsize i = 0; i < G_N_ELEMENTS(phases); i++)
        RAISE(gc_event, phases[i], 0, FALSE);
    pthread_rwlock_unlock(&heap.world);
    truth_add("pause", "", 0);
}

/* Returns with the world read-locked. */
static struct object *take_memory(gsize size, guint in_heap)
{
    for (;;) {
        pthread_rwlock_rdlock(&heap.world);
        if (in_heap != LOGPROF_HEAP_GEN0)
            return g_malloc0(size);
        gsize offset = atomic_fetch_add(&heap.nursery_used, size);
        if (offset + size <= NURSERY_SIZE)
            return (struct object *)(heap.nursery + offset);
        pthread_rwlock_unlock(&heap.world);
        collect(0, size);
    }
}

static void allocate(MonoClass *class, gsize size, guint in_heap, int root)
{
    struct object *object = take_memory(size, in_heap);
    *object = (struct object){.header.vtable = (MonoVTable *)class, .size = size, .heap = in_heap};
    truth_add_here("allocation", class, size);
    RAISE(gc_allocation, &object->header);

    if (in_heap != LOGPROF_HEAP_GEN0 || root != GARBAGE) {
        pthread_mutex_lock(&heap.lock);
        if (in_heap != LOGPROF_HEAP_GEN0)
            heap.outside_nursery = g_slist_prepend(heap.outside_nursery, object);
        if (root != GARBAGE) {
            object->next = heap.roots[root];
            heap.roots[root] = object;
        }
        pthread_mutex_unlock(&heap.lock);
    }
    pthread_rwlock_unlock(&heap.world);
}

void stub_new(MonoClass *class, int root)
{
    allocate(class, class->size, LOGPROF_HEAP_GEN0, root);
}

void stub_new_array(MonoClass *class, gsize bytes, gboolean pinned, int root)
{
    guint in_heap = bytes >= LARGE_OBJECT_SIZE ? LOGPROF_HEAP_LARGE : LOGPROF_HEAP_GEN0;
    allocate(class, bytes, pinned ? LOGPROF_HEAP_PINNED : in_heap, root);
}

void stub_clear_root(int root)
{
    pthread_rwlock_wrlock(&heap.world);
    heap.roots[root] = NULL;
    pthread_rwlock_unlock(&heap.world);
}
