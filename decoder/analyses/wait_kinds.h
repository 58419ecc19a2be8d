/* What a blocked thread waits for, as its stack tells. Tasks, semaphores and the rest are built on
 * a few ways to block, so it is the outermost such call that counts, as in "Task.Result". */
#ifndef DECODER_ANALYSES_WAIT_KINDS_H
#define DECODER_ANALYSES_WAIT_KINDS_H

#include "decoder/model/catalog.h"

enum wait_family {
    WAIT_FOR_TASK,
    WAIT_FOR_LOCK, /* one that is no monitor */
    WAIT_FOR_TURN, /* at a semaphore or a handle, which may also just be a signal */
    WAIT_FOR_OTHER,
};

/* Returns null if STACK does not end in a call that is known to block. */
const char *name_of_wait(const struct stack *stack);

/* The same as a symbol, which is the catalog's unknown one in the place of null. */
const struct symbol *kind_of_wait(struct catalog *catalog, const struct stack *stack);

enum wait_family family_of_wait(const struct symbol *kind);

/* Whether it is of the core library's classes for threads and tasks, through which a wait goes. */
gboolean is_waiting_frame(const struct symbol *method);

/* Whether the innermost frame of STACK only carries out a wait that its callers have named. */
gboolean is_inside_of_wait(const struct stack *stack);

/* Whether STACK ends in one of the short sleeps with which a wait of another kind spins at first.
 */
gboolean is_spinning_wait(const struct stack *stack);

/* Whether STACK is within a work item of the thread pool. */
gboolean is_pool_work(const struct stack *stack);

#endif
