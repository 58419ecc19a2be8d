#include "profiler/adapters/coreclr/raised_lately.h"

#include <pthread.h>
#include <stdlib.h>

enum {
    FIRST_VERSION_WITH_HANDLES = 7,
    WEAK_HANDLE = 1,
    RING_SIZE = 16
};

struct ring {
    clr_id handles[RING_SIZE];
    unsigned oldest;
    struct ring *next_spare;
};

/* The runtime may be gone when a thread ends, so its handles pass to a later thread. */
static struct {
    pthread_once_t once;
    bool has_key;
    pthread_key_t key;
    pthread_mutex_t lock;
    struct ring *spares;
} rings = {.once = PTHREAD_ONCE_INIT, .lock = PTHREAD_MUTEX_INITIALIZER};

static void give_back(void *ring_of_thread)
{
    struct ring *ring = ring_of_thread;
    pthread_mutex_lock(&rings.lock);
    ring->next_spare = rings.spares;
    rings.spares = ring;
    pthread_mutex_unlock(&rings.lock);
}

static void create_key(void)
{
    rings.has_key = pthread_key_create(&rings.key, give_back) == 0;
}

static struct ring *take_ring(void)
{
    pthread_mutex_lock(&rings.lock);
    struct ring *ring = rings.spares;
    if (ring)
        rings.spares = ring->next_spare;
    pthread_mutex_unlock(&rings.lock);
    return ring ? ring : calloc(1, sizeof *ring);
}

/* Returns null if memory or keys have run out. */
static struct ring *own_ring(void)
{
    pthread_once(&rings.once, create_key);
    if (!rings.has_key)
        return NULL;
    struct ring *ring = pthread_getspecific(rings.key);
    if (ring)
        return ring;
    ring = take_ring();
    if (ring && pthread_setspecific(rings.key, ring) != 0) {
        give_back(ring);
        return NULL;
    }
    return ring;
}

bool raised_lately_add(clr_id exception)
{
    struct ring *ring = coreclr.major_version >= FIRST_VERSION_WITH_HANDLES ? own_ring() : NULL;
    if (!ring)
        return false;
    for (unsigned age = 1; age <= RING_SIZE; age++) {
        clr_id handle = ring->handles[(ring->oldest - age) % RING_SIZE];
        clr_id target;
        if (handle && CLR(GetObjectIDFromHandle, handle, &target) && target == exception)
            return true;
    }
    clr_id *place = &ring->handles[ring->oldest++ % RING_SIZE];
    if (*place)
        (void)CLR(DestroyHandle, *place);
    if (!CLR(CreateHandle, exception, WEAK_HANDLE, place))
        *place = NULL;
    return false;
}
