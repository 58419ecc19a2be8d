#include "profiler/core/epoch.h"

#include "profiler/base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

struct epoch_page epoch_current;

static struct {
    pthread_mutex_t lock;
    _Atomic uint32_t last_thread_id;
    _Atomic uint32_t number;
    int holder_errno;
    void (*hook)(struct epoch *old, struct epoch *next);
    bool in_hook;
    struct stream shared;
    struct epoch *held;  /* the current epoch, even if the recorder stops while the lock is held */
    struct epoch *ended; /* without members, but the log does not say so yet */
} epochs = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define FIRST_CALLEES_SIZE ((ID_MAP_CAPACITY + STACK_CUT + 1) * sizeof(uint64_t))

static void *map_zeros(size_t size)
{
    void *zeros = mmap(NULL, size, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    return zeros == MAP_FAILED ? NULL : zeros;
}

static struct epoch *new_epoch(uint32_t number)
{
    struct epoch *epoch = calloc(1, sizeof *epoch);
    if (!epoch)
        return NULL;
    epoch->first_callees = map_zeros(FIRST_CALLEES_SIZE);
    if (!epoch->first_callees) {
        free(epoch);
        return NULL;
    }
    epoch->number = number;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_map_init(&epoch->tables[i]);
    return epoch;
}

bool epochs_start(void)
{
    epochs.held = new_epoch(0);
    if (!epochs.held)
        return false;
    stream_init(&epochs.shared, SHARED_STREAM);
    if (getpagesize() == EPOCH_PAGE_SIZE)
        madvise(&epoch_current, sizeof epoch_current, MADV_WIPEONFORK);
    epoch_current.token = (uintptr_t)epochs.held + 1;
    return true;
}

void epochs_stop(void)
{
    epoch_current.token = 0;
}

/* The limit is for an exit() that was called with the lock held, as from a signal handler. */
void epochs_stop_after_holder(void)
{
    epochs_stop();
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + NS_PER_SECOND);
    if (pthread_mutex_timedlock(&epochs.lock, &deadline) == 0)
        pthread_mutex_unlock(&epochs.lock);
}

bool epochs_running(void)
{
    return epoch_current.token != 0;
}

uint32_t epoch_current_number(void)
{
    return epochs.number;
}

struct epoch *epoch_lock(void)
{
    if (!epochs_running()) /* in the child of a fork the lock may be held for good */
        return NULL;
    pthread_mutex_lock(&epochs.lock);
    epochs.holder_errno = errno;
    if (epochs_running())
        return epochs.held;
    epoch_unlock();
    return NULL;
}

void epoch_unlock(void)
{
    errno = epochs.holder_errno;
    pthread_mutex_unlock(&epochs.lock);
}

void epoch_unlock_after(bool written)
{
    if (!written)
        pool_count_lost_event();
    epoch_unlock();
}

uint32_t epoch_new_thread_id(void)
{
    return ++epochs.last_thread_id;
}

bool epoch_try_lock(void)
{
    if (!epochs_running() || pthread_mutex_trylock(&epochs.lock) != 0)
        return false;
    epochs.holder_errno = errno;
    return true;
}

bool epoch_lock_own(const struct epoch *epoch)
{
    const struct epoch *current = epoch_lock();
    if (current && current != epoch)
        epoch_unlock();
    return current == epoch;
}

struct stream *epoch_shared_stream(void)
{
    return &epochs.shared;
}

static void end_if_deserted(struct epoch *epoch)
{
    if (epoch->members > 0 || epoch == epochs.held)
        return;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_map_destroy(&epoch->tables[i]);
    if (epoch->arena)
        munmap(epoch->arena, EPOCH_ARENA_SIZE);
    munmap((void *)epoch->first_callees, FIRST_CALLEES_SIZE);
    epoch->next_ended = epochs.ended;
    epochs.ended = epoch;
}

void epoch_on_advance(void (*hook)(struct epoch *old, struct epoch *next))
{
    epochs.hook = hook;
}

void epoch_advance(void)
{
    struct epoch *old = epochs.held;
    struct epoch *next = new_epoch(old->number + 1);
    if (!next) { /* going on with stale keys would give wrong names */
        pool_count_lost_event();
        epochs_stop();
        return;
    }
    next->earlier_sites = old->earlier_sites + old->tables[TABLE_SITES].count;
    epochs.held = next;
    epochs.number = next->number;
    uintptr_t unless_stopped = (uintptr_t)old + 1;
    atomic_compare_exchange_strong(&epoch_current.token, &unless_stopped, (uintptr_t)next + 1);
    stream_set_epoch(&epochs.shared, next->number);
    if (epochs.hook) {
        epochs.in_hook = true;
        epochs.hook(old, next);
        epochs.in_hook = false;
    }
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_map_retire(&old->tables[i]);
    if (old->arena)
        madvise(old->arena, EPOCH_ARENA_SIZE, MADV_DONTNEED);
    madvise((void *)old->first_callees, FIRST_CALLEES_SIZE, MADV_DONTNEED);
    end_if_deserted(old);
}

/* Keys are freed in bursts. After the first, the rest are unknown to the new epoch. */
void epoch_forget(enum epoch_table table, const void *key)
{
    struct epoch *epoch = epoch_lock();
    if (!epoch)
        return;
    if (key && id_map_get(&epoch->tables[table], (uintptr_t)key))
        epoch_advance();
    epoch_unlock();
}

void epoch_forget_all(void)
{
    if (!epoch_lock())
        return;
    epoch_advance();
    epoch_unlock();
}

bool epoch_reserve(struct epoch *epoch, enum epoch_table table)
{
    if (id_map_reserve(&epoch->tables[table]))
        return true;
    if (epoch->tables[table].count > 0 && !epochs.in_hook)
        epoch_advance();
    return false;
}

void *epoch_allocate(struct epoch *epoch, size_t size)
{
    size_t used = atomic_fetch_add(&epoch->arena_used, size);
    if (used == 0)
        epoch->arena = map_zeros(EPOCH_ARENA_SIZE);
    return epoch->arena && used + size <= EPOCH_ARENA_SIZE ? epoch->arena + used : NULL;
}

/* An epoch's end goes into a thread's stream, not the shared one, which the writer serves first:
 * so it follows every buffer that the members submitted on leaving. */
static void announce_ended(struct stream *stream)
{
    while (epochs.ended &&
           STREAM_WRITE(stream, UNTIMED, epoch_end, .epoch = epochs.ended->number)) {
        struct epoch *ended = epochs.ended;
        epochs.ended = ended->next_ended;
        free(ended);
    }
}

void epoch_move_member(struct stream *stream, struct epoch *from, struct epoch *to)
{
    stream_submit(stream);
    if (from) {
        from->members--;
        end_if_deserted(from);
    }
    if (to) {
        to->members++;
        stream_set_epoch(stream, to->number);
        announce_ended(stream);
    }
}
