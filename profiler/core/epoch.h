/* Epochs, the stream that all threads share, and the one lock that guards both.
 *
 * Ids hold within an epoch. A new epoch starts with empty tables, so everything is defined again
 * on first use. That is the single answer to a full table and to keys that the runtime has freed.
 *
 * Whoever holds the lock never calls the runtime, and nobody takes it with the world stopped. */
#ifndef PROFILER_CORE_EPOCH_H
#define PROFILER_CORE_EPOCH_H

#include "profiler/base/id_map.h"
#include "profiler/buffers/stream.h"

#include <pthread.h>

enum epoch_table {
    TABLE_IMAGES,
    TABLE_METHODS,
    TABLE_CLASSES,
    TABLE_STACKS,
    TABLE_SITES,
    TABLE_RULES,
    TABLE_RULE_EXTENTS,
    TABLE_SAMPLE_RULES,
    TABLE_GUESSES,
    TABLE_COUNT
};

struct epoch {
    struct id_map tables[TABLE_COUNT];
    uint8_t *arena; /* for what the tables point to; like them, it reads as zeros once retired */
    _Atomic size_t arena_used;
    _Atomic uint64_t *first_callees; /* by stack id; see stack_id(). Likewise zeros once retired */
    uint32_t number;
    uint32_t earlier_sites; /* in all epochs before; with a site's id, this makes its origin */
    uint32_t members;       /* threads that may still read the tables or use the ids */
    struct epoch *next_ended;
};

/* The current epoch's address plus one, or 0 while the recorder is not running: then no pointer
 * matches, not even null. It has a page to itself, which the kernel clears in the child of any kind
 * of fork. */
enum {
    EPOCH_PAGE_SIZE = 4096
};
extern INTERNAL struct epoch_page {
    _Alignas(EPOCH_PAGE_SIZE) _Atomic uintptr_t token;
} epoch_current;

static inline bool epoch_is_current(const struct epoch *epoch)
{
    return (uintptr_t)epoch + 1 == atomic_load_explicit(&epoch_current.token, memory_order_relaxed);
}

enum {
    EPOCH_ARENA_SIZE = 4 << 20
};

static inline bool epoch_arena_is_full(const struct epoch *epoch)
{
    return atomic_load_explicit(&epoch->arena_used, memory_order_relaxed) >= EPOCH_ARENA_SIZE;
}

bool epochs_start(void);
void epochs_stop(void); /* takes no lock */

/* Also lets the holder of the lock finish what it is writing, such as the start of a piece. */
void epochs_stop_after_holder(void);

bool epochs_running(void);
uint32_t epoch_current_number(void); /* takes no lock */

/* Takes another part's LOCK, or returns false if the recorder is not running. In the child of a
 * fork, the lock may be held by a thread that no longer exists. */
static inline bool lock_if_recording(pthread_mutex_t *lock)
{
    return epochs_running() && pthread_mutex_lock(lock) == 0;
}

/* Returns the current epoch with the lock held, or null if the recorder is not running.
 * epoch_unlock() restores the errno of that moment. */
struct epoch *epoch_lock(void);
bool epoch_try_lock(void); /* never waits, so a signal handler may call it */
void epoch_unlock(void);
void epoch_unlock_after(bool written); /* counts the event as lost if it was not */

/* Takes the lock only if EPOCH is still the current one. */
bool epoch_lock_own(const struct epoch *epoch);

/* For a key that is about to be freed: starts a new epoch if the current one knows it. */
void epoch_forget(enum epoch_table table, const void *key);
void epoch_forget_all(void);

/* HOOK runs with the lock held, while the old epoch's tables can still be read. */
void epoch_on_advance(void (*hook)(struct epoch *old, struct epoch *next));

/* Thread ids outlast epochs, and are never reused. */
uint32_t epoch_new_thread_id(void);

/* Writes one event to the shared stream. */
#define SHARED_WRITE(ticks, ...)                                                                \
    (epoch_lock() ? epoch_unlock_after(STREAM_WRITE(epoch_shared_stream(), ticks, __VA_ARGS__)) \
                  : (void)0)

/* The rest needs the lock. */
struct stream *epoch_shared_stream(void);
void epoch_advance(void);

/* Makes room in a table of the current epoch. If it is full, advances the epoch and fails. */
bool epoch_reserve(struct epoch *epoch, enum epoch_table table);

/* SIZE is a multiple of the word size. Returns null once the arena is full. */
void *epoch_allocate(struct epoch *epoch, size_t size);

/* Moves the owner of STREAM between epochs; either may be null. */
void epoch_move_member(struct stream *stream, struct epoch *from, struct epoch *to);

#endif
