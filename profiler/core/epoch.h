/* Epochs, the stream that all threads share, and the one lock that guards both.
 *
 * Ids hold within an epoch. A new epoch starts with empty tables, so everything is defined again
 * on first use. That is the single answer to a full table and to keys that the runtime has freed.
 *
 * A recording ends in the same way: its last epoch is retired, and no other follows.
 *
 * Whoever holds the lock never calls the runtime, and nobody takes it with the world stopped. */
#ifndef PROFILER_CORE_EPOCH_H
#define PROFILER_CORE_EPOCH_H

#include "profiler/base/id_map.h"
#include "profiler/buffers/stream.h"
#include "profiler/core/tracking.h"

enum epoch_table {
    TABLE_IMAGES,
    TABLE_METHODS,
    TABLE_CLASSES,
    TABLE_STACKS,
    TABLE_SITES,
    TABLE_RULES,
    TABLE_RULE_EXTENTS,
    TABLE_SAMPLE_RULES,
    TABLE_WALKED_FRAMES, /* by method id and place; see method_visitor */
    TABLE_SITE_CACHE,
    TABLE_CALL_NAMES,  /* by frame id */
    TABLE_CHAINS,      /* see chain_id() */
    TABLE_CHAIN_PARTS, /* the reverse of that */
    TABLE_COUNT
};

struct epoch {
    struct id_map tables[TABLE_COUNT];
    uint8_t *arena; /* for what the tables point to; like them, it reads as zeros once retired */
    _Atomic size_t arena_used;
    _Atomic uint64_t *first_callees; /* by stack id; see stack_id(). It too is zeros once retired */
    uint32_t generation;             /* of its recording's pool of buffers */
    uint32_t number;                 /* in the log; each recording counts from 0 */
    uint32_t serial;                 /* counts on through all recordings */
    uint32_t earlier_sites; /* in all epochs before; with a site's id, this makes its origin */
    uint32_t
        chain_stacks; /* entries of TABLE_STACKS that end in a chain, and have no id of their own */
    uint32_t members; /* threads that may still read the tables or use the ids */
    struct epoch *next_ended;
};

/* The token is the current epoch's address plus one, or 0 while nothing is recorded. So no pointer
 * matches it then, not even null, and the event path needs only this one test. */
static inline uintptr_t epoch_token_of(const struct epoch *epoch)
{
    return (uintptr_t)epoch + 1;
}

static inline bool epoch_is_current(const struct epoch *epoch)
{
    return epoch_token_of(epoch) ==
           atomic_load_explicit(&tracking.epoch_token, memory_order_relaxed);
}

enum {
    EPOCH_ARENA_SIZE = 4 << 20
};

static inline bool epoch_arena_is_full(const struct epoch *epoch)
{
    return atomic_load_explicit(&epoch->arena_used, memory_order_relaxed) >= EPOCH_ARENA_SIZE;
}

/* Begins the first epoch of a recording, whose pool must be open. The lock is then held, so that
 * the caller can write the log's first rows. Returns null if memory has run out. */
struct epoch *epochs_start_locked(void);

void epochs_stop(void); /* takes no lock */

/* Also lets the holder of the lock finish what it is writing, such as the start of a piece. */
void epochs_stop_after_holder(void);

/* Retires the last epoch of a recording that has stopped. Threads that are still members of it
 * leave at their next event in a later recording, or when they end. */
void epochs_release(void);

/* These three take no lock. */
bool epochs_running(void);
uint32_t epoch_current_number(void);
uint32_t epoch_current_serial(void);

/* Returns the current epoch with the lock held, or null if nothing is recorded.
 * epoch_unlock() restores the errno of that moment. */
struct epoch *epoch_lock(void);
bool epoch_try_lock(void); /* never waits, so a signal handler may call it */
void epoch_unlock(void);
void epoch_unlock_after(bool written); /* counts the event as lost if it was not */

/* The lock also guards the lists of threads and images. This takes it for them, whether or not
 * anything is recorded. It fails once they are no longer tracked. */
bool epoch_lock_any_time(void);

/* Takes the lock only if EPOCH is still the current one. */
bool epoch_lock_own(const struct epoch *epoch);

/* Adds to a table that only spares work, unless VALUE is 0 or EPOCH is no longer the current one.
 */
void epoch_remember(struct epoch *epoch, enum epoch_table table, uint64_t key, uint64_t value);

/* For a key that is about to be freed: starts a new epoch if the current one knows it. */
void epoch_forget(enum epoch_table table, const void *key);
void epoch_forget_all(void);

/* Writes one event to the shared stream. */
#define SHARED_WRITE(ticks, ...)                                                                \
    (epoch_lock() ? epoch_unlock_after(STREAM_WRITE(epoch_shared_stream(), ticks, __VA_ARGS__)) \
                  : (void)0)

/* The rest needs the lock. */
struct epoch *epoch_current(void); /* null if nothing is recorded */
struct stream *epoch_shared_stream(void);
void epoch_advance(void);

/* For the rest of the recording, HOOK runs at each advance, while the old epoch's tables can still
 * be read. */
void epoch_on_advance(void (*hook)(struct epoch *old, struct epoch *next));

/* Makes room in a table of the current epoch. If it is full, advances the epoch and fails. */
bool epoch_reserve(struct epoch *epoch, enum epoch_table table);

/* SIZE is a multiple of the word size. Returns null once the arena is full. */
void *epoch_allocate(struct epoch *epoch, size_t size);

/* Moves the owner of STREAM between epochs; either may be null. */
void epoch_move_member(struct stream *stream, struct epoch *from, struct epoch *to);

#endif
