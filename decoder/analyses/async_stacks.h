/* Gives a resumed async method its async callers back.
 *
 * When a method is resumed, its thread's stack shows only who completed the awaited task. The
 * callers are in the stack of the await that suspended it, and take the place of those frames. So a
 * method has the same callers before and after its awaits. */
#ifndef DECODER_ANALYSES_ASYNC_STACKS_H
#define DECODER_ANALYSES_ASYNC_STACKS_H

#include "decoder/model/dispatcher.h"

enum {
    OPEN_AWAIT_LIMIT = 500000 /* any more are left out */
};

/* Analyses that subscribe after this get the async callers in the stacks of samples, spans and
 * awaits. */
struct async_stacks *async_stacks_new(struct dispatcher *events, struct catalog *catalog);
void async_stacks_free(struct async_stacks *stacks);
void async_stacks_end_recording(struct async_stacks *stacks);

/* How many samples and spans got the callers that their method mostly had on their route, as their
 * own await was not recorded. */
guint64 async_stacks_inferred_count(const struct async_stacks *stacks);

/* Returns the chain of calls that leads to the method that an await suspends. It has each method
 * once, no plumbing, and nothing from beyond a resumer. STACK is that of an await_begin. */
const struct stack *async_chain(struct async_stacks *stacks, const struct stack *stack);

#endif
