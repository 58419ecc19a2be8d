#include "profiler/adapters/mono/regions.h"

#include "profiler/core/thread.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum {
    SPAN = 4096, /* regions up to this size are listed by where they start */
    LIST_COUNT = 4096,
    SLAB_REGIONS = 4096,
    SLAB_LIMIT = 1024,

    /* A thread's thread-static fields lie in blocks, each four times the one before. Only the first
     * is registered; it starts with the addresses of all. */
    BLOCK_COUNT = 8,
    FIRST_BLOCK_SIZE = 1024,
};

typedef _Atomic(struct region *) region_list; /* only grows; its entries are used again */

static struct {
    region_list by_start[LIST_COUNT];
    region_list large; /* regions larger than SPAN, and all regions of threads */
    _Atomic(struct region *) slabs[SLAB_LIMIT];
    atomic_size_t used;
    const struct region *recent; /* for the collecting thread */
} regions;

/* NOLINTBEGIN(bugprone-macro-parentheses): the first argument is a name. */
#define EACH_REGION(region, list) \
    for (struct region *region = atomic_load(list); region; region = region->next)
/* NOLINTEND(bugprone-macro-parentheses) */

static region_list *list_for(uintptr_t start)
{
    return &regions.by_start[start / SPAN % LIST_COUNT];
}

static struct region *new_region(void)
{
    size_t index = regions.used++;
    if (index >= (size_t)SLAB_LIMIT * SLAB_REGIONS)
        return NULL;
    _Atomic(struct region *) *place = &regions.slabs[index / SLAB_REGIONS];
    struct region *slab = atomic_load(place);
    if (!slab) {
        int host_errno = errno;
        struct region *fresh = mmap(NULL, SLAB_REGIONS * sizeof *fresh, PROT_READ | PROT_WRITE,
                                    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
        if (fresh != MAP_FAILED && !atomic_compare_exchange_strong(place, &slab, fresh))
            munmap(fresh, SLAB_REGIONS * sizeof *fresh);
        slab = atomic_load(place);
        errno = host_errno;
    }
    return slab ? &slab[index % SLAB_REGIONS] : NULL;
}

static struct region *claim(region_list *list, uintptr_t start)
{
    EACH_REGION(region, list)
    if (!region->start && atomic_compare_exchange_strong(&region->start, &(uintptr_t){0}, start))
        return region;
    struct region *region = new_region();
    if (region) {
        region->start = start;
        region->next = atomic_load(list);
        while (!atomic_compare_exchange_weak(list, &region->next, region))
            continue;
    }
    return region;
}

static bool release(region_list *list, uintptr_t start)
{
    EACH_REGION(region, list)
    {
        if (region->start == start) {
            region->size = 0;
            region->start = 0;
            return true;
        }
    }
    return false;
}

static void on_unregister(MonoProfiler *profiler UNUSED, const mono_byte *start)
{
    if (start && !release(list_for((uintptr_t)start), (uintptr_t)start))
        release(&regions.large, (uintptr_t)start);
}

static void on_register(MonoProfiler *profiler, const mono_byte *start, uintptr_t size,
                        MonoGCRootSource source, const void *key, const char *name)
{
    on_unregister(profiler, start);
    bool is_large =
        size > SPAN || source == MONO_ROOT_SOURCE_STACK || source == MONO_ROOT_SOURCE_THREAD_STATIC;
    struct region *region =
        start ? claim(is_large ? &regions.large : list_for((uintptr_t)start), (uintptr_t)start)
              : NULL;
    if (!region)
        return;
    region->source = source;
    region->key = key;
    region->thread = (pthread_t)key == pthread_self() ? thread_state->id : 0;
    strncpy(region->name, name ? name : "", sizeof region->name - 1);
    region->size = size;
}

bool mono_listen_to_regions(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, gc_root_unregister, on_unregister) &&
           MONO_LISTEN(handle, gc_root_register, on_register);
}

static bool holds(const struct region *region, uintptr_t address)
{
    return region && address - region->start < region->size;
}

static const struct region *find(region_list *list, uintptr_t address)
{
    EACH_REGION(region, list)
    if (holds(region, address))
        return region;
    return NULL;
}

/* Returns the size of the block, or 0. */
static size_t thread_static_block(const struct region *region, unsigned block, uintptr_t *start)
{
    const uintptr_t *blocks = (const uintptr_t *)region->start;
    if (region->size != FIRST_BLOCK_SIZE || region->source != MONO_ROOT_SOURCE_THREAD_STATIC ||
        blocks[0] != (uintptr_t)blocks)
        return 0;
    *start = blocks[block];
    return *start ? (size_t)FIRST_BLOCK_SIZE << 2 * block : 0;
}

static bool find_thread_static(const struct region *region, uintptr_t address, uintptr_t *slot)
{
    for (unsigned block = 0; block < BLOCK_COUNT; block++) {
        uintptr_t start = 0;
        size_t size = thread_static_block(region, block, &start);
        if (address - start < size) {
            *slot = (address - start) * BLOCK_COUNT + block;
            return true;
        }
    }
    return false;
}

const struct region *mono_region_at(uintptr_t address, uintptr_t *slot)
{
    const struct region *found =
        holds(regions.recent, address) ? regions.recent : find(list_for(address), address);
    found = found ? found : find(list_for(address - SPAN), address);
    found = found ? found : find(&regions.large, address);
    regions.recent = found;
    *slot = found ? address - found->start : 0;
    if (found) {
        find_thread_static(found, address, slot);
        return found;
    }
    EACH_REGION(region, &regions.large)
    if (find_thread_static(region, address, slot))
        return region;
    return NULL;
}

static const struct region *region_of_thread(MonoGCRootSource source, const void *thread)
{
    EACH_REGION(region, &regions.large)
    if (region->size && region->source == source && region->key == thread)
        return region;
    return NULL;
}

uint32_t mono_region_thread(const struct region *region)
{
    const struct region *stack =
        region->thread ? region : region_of_thread(MONO_ROOT_SOURCE_STACK, region->key);
    return stack ? stack->thread : 0;
}

bool mono_has_thread_statics(void)
{
    return region_of_thread(MONO_ROOT_SOURCE_THREAD_STATIC, (const void *)pthread_self());
}

bool mono_each_thread_static(bool (*visit)(void *const *word, uintptr_t slot, void *data),
                             void *data)
{
    const struct region *region =
        region_of_thread(MONO_ROOT_SOURCE_THREAD_STATIC, (const void *)pthread_self());
    for (unsigned block = 0; region && block < BLOCK_COUNT; block++) {
        uintptr_t start = 0;
        size_t size = thread_static_block(region, block, &start);
        for (size_t offset = 0; offset < size; offset += sizeof(void *))
            if (visit((void *const *)(start + offset), offset * BLOCK_COUNT + block, data))
                return true;
    }
    return false;
}
