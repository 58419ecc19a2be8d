/* The contended locks, ranked, each with who waited for it and who held it. */
#ifndef DECODER_ANALYSES_LOCK_ROWS_H
#define DECODER_ANALYSES_LOCK_ROWS_H

#include "decoder/analyses/attribution.h"
#include "decoder/analyses/locks.h"

/* A method that held a lock, and one thing that it did meanwhile. */
struct lock_holder {
    const struct symbol *method; /* as in struct culprit */
    const struct location *line; /* may be null */
    const char *wait;            /* what it was blocked in, as in wait_kinds.h; may be null */
    const struct symbol *callee; /* what it had called; null for its own code */
    guint64 ns;                  /* an estimate of how long others waited meanwhile */
    const struct cell *heaviest; /* of its samples, for a thread and a stack */
};

struct lock_row {
    const struct lock *lock;
    struct amounts amounts;
    GPtrArray *cells;   /* of the waits */
    GPtrArray *waiters; /* struct culprit, heaviest first */
    GArray *holders;    /* struct lock_holder, heaviest first */
};

/* Returns up to LIMIT rows in an array that frees them, and sets COUNT to the number of locks. */
GPtrArray *rank_locks(const struct locks *locks, guint limit, guint *count /* may be null */);

/* Says who answers for one stack of a holder. Its `ns` and `heaviest` are left 0. */
struct lock_holder blame_holder(const struct stack *stack, const GPtrArray *waiters /* or null */,
                                struct catalog *catalog);

#endif
