/* Takes frames out of a tally's stacks, which gives their amounts to their callers. */
#ifndef DECODER_ANALYSES_FOLDING_H
#define DECODER_ANALYSES_FOLDING_H

#include "decoder/model/tally.h"

/* Whether STACK's innermost frame is a stub, native code without a name, or the recorder's work. */
gboolean is_folded_frame(const struct stack *stack);

/* Whether it is the C library's function at the root of a thread, such as start_thread. */
static inline gboolean is_thread_start(const struct stack *stack)
{
    return stack->method->kind == SYMBOL_NATIVE && stack->method->role == ROLE_PLUMBING;
}

/* Each takes an array of tallies. The first removes the frames that is_folded_frame(). */
void fold_glue(const GPtrArray *tallies, struct catalog *catalog);
void fold_thread_starts(const GPtrArray *tallies, struct catalog *catalog);
void fold_native_frames(const GPtrArray *tallies, struct catalog *catalog);

#endif
