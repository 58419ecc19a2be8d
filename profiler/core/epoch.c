#include "profiler/core/epoch.h"

#include "profiler/base/clock.h"
#include "profiler/base/memory.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <sys/mman.h>

static struct {
    pthread_mutex_t lock;
    _Atomic uint32_t number; /* the current epoch's number */
    _Atomic uint32_t serial; /* the current epoch's serial */
    uint32_t retired_sites;  /* in all epochs so far but the current one */
    int holder_errno;
    void (*hook)(struct epoch *old, struct epoch *next);
    bool in_hook;
    struct stream shared;
    struct epoch *latest; /* the current epoch; a stop leaves it, for the holder of the lock */
    struct epoch *ended;  /* without members, but the log does not say so yet */
} epochs = {.lock = PTHREAD_MUTEX_INITIALIZER};

#define FIRST_CALLEES_SIZE ((ID_MAP_CAPACITY + STACK_CUT + 1) * sizeof(uint64_t))

/* Makes it the latest one, though threads do not see it yet. */
static struct epoch *add_epoch(uint32_t number)
{
    struct epoch *epoch = calloc(1, sizeof *epoch);
    if (!epoch)
        return NULL;
    epoch->first_callees = memory_map_zeros(FIRST_CALLEES_SIZE);
    if (!epoch->first_callees) {
        free(epoch);
        return NULL;
    }
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_map_init(&epoch->tables[i]);
    if (epochs.latest)
        epochs.retired_sites += epochs.latest->tables[TABLE_SITES].count;
    epoch->earlier_sites = epochs.retired_sites;
    epoch->generation = pool_generation();
    epoch->number = number;
    epochs.number = number;
    epoch->serial = ++epochs.serial;
    epochs.latest = epoch;
    return epoch;
}

struct epoch *epochs_start_locked(void)
{
    if (!epoch_lock_any_time())
        return NULL;
    struct epoch *epoch = add_epoch(0);
    if (!epoch) {
        epoch_unlock();
        return NULL;
    }
    stream_init(&epochs.shared, SHARED_STREAM);
    tracking.epoch_token = epoch_token_of(epoch);
    return epoch;
}

void epochs_stop(void)
{
    tracking.epoch_token = 0;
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
    return tracking.epoch_token != 0;
}

uint32_t epoch_current_number(void)
{
    return epochs.number;
}

uint32_t epoch_current_serial(void)
{
    return epochs.serial;
}

bool epoch_lock_any_time(void)
{
    if (!lock_if_tracking(&epochs.lock))
        return false;
    epochs.holder_errno = errno;
    return true;
}

struct epoch *epoch_lock(void)
{
    if (!epochs_running() || !epoch_lock_any_time())
        return NULL;
    if (epochs_running())
        return epochs.latest;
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
        count_lost_event();
    epoch_unlock();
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

struct epoch *epoch_current(void)
{
    return epochs_running() ? epochs.latest : NULL;
}

struct stream *epoch_shared_stream(void)
{
    return &epochs.shared;
}

static void end_if_deserted(struct epoch *epoch)
{
    if (epoch->members > 0 || epoch == epochs.latest)
        return;
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_map_destroy(&epoch->tables[i]);
    if (epoch->arena)
        munmap(epoch->arena, EPOCH_ARENA_SIZE);
    munmap((void *)epoch->first_callees, FIRST_CALLEES_SIZE);
    if (epochs.latest && epochs.latest->generation == epoch->generation) {
        epoch->next_ended = epochs.ended;
        epochs.ended = epoch;
    } else {
        free(epoch); /* its log has ended, and needs no row about it */
    }
}

/* Its members may still read the tables. So these stay mapped, and only give their pages back. */
static void retire(struct epoch *epoch)
{
    for (size_t i = 0; i < TABLE_COUNT; i++)
        id_map_retire(&epoch->tables[i]);
    if (epoch->arena)
        madvise(epoch->arena, EPOCH_ARENA_SIZE, MADV_DONTNEED);
    madvise((void *)epoch->first_callees, FIRST_CALLEES_SIZE, MADV_DONTNEED);
    end_if_deserted(epoch);
}

void epochs_release(void)
{
    if (!epoch_lock_any_time())
        return;
    struct epoch *last = epochs.latest;
    epochs.latest = NULL;
    epochs.hook = NULL;
    stream_submit(&epochs.shared);
    if (last) {
        epochs.retired_sites += last->tables[TABLE_SITES].count;
        retire(last);
    }
    while (epochs.ended) {
        struct epoch *ended = epochs.ended;
        epochs.ended = ended->next_ended;
        free(ended);
    }
    epoch_unlock();
}

void epoch_on_advance(void (*hook)(struct epoch *old, struct epoch *next))
{
    epochs.hook = hook;
}

void epoch_advance(void)
{
    struct epoch *old = epochs.latest;
    struct epoch *next = add_epoch(old->number + 1);
    if (!next) { /* going on with stale keys would give wrong names */
        count_lost_event();
        epochs_stop();
        return;
    }
    uintptr_t unless_stopped = epoch_token_of(old);
    atomic_compare_exchange_strong(&tracking.epoch_token, &unless_stopped, epoch_token_of(next));
    stream_set_epoch(&epochs.shared, next->number);
    if (epochs.hook) {
        epochs.in_hook = true;
        epochs.hook(old, next);
        epochs.in_hook = false;
    }
    retire(old);
}

void epoch_remember(struct epoch *epoch, enum epoch_table table, uint64_t key, uint64_t value)
{
    struct id_map *map = &epoch->tables[table];
    if (!value || id_map_get(map, key) || !epoch_lock_own(epoch))
        return;
    if (!id_map_get(map, key) && epoch_reserve(epoch, table))
        id_map_add(map, key, value);
    epoch_unlock();
}

/* Keys are freed in bursts. The first starts a new epoch, whose tables do not have the others. */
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
        epoch->arena = memory_map_zeros(EPOCH_ARENA_SIZE);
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
