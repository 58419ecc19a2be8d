/* Takes frames out of a tally's stacks, which gives their amounts to their callers. */
#ifndef DECODER_ANALYSES_FOLDING_H
#define DECODER_ANALYSES_FOLDING_H

#include "decoder/model/tally.h"

/* Whether STACK's innermost frame is a stub, native code without a name, the root of a thread, or
 * the recorder's work. */
gboolean is_folded_frame(const struct stack *stack);

/* The stack that takes the amounts of one whose frames were all taken out. */
const struct stack *stand_in_for_folded(struct catalog *catalog);

/* Whether it is a method of Monitor or Lock. */
gboolean is_locking_frame(const struct symbol *method);

/* Each takes an array of tallies. The first removes the frames that is_folded_frame(). */
void fold_glue(const GPtrArray *tallies, struct catalog *catalog);
void fold_native_frames(const GPtrArray *tallies, struct catalog *catalog);
void fold_locking_frames(const GPtrArray *tallies, struct catalog *catalog);
void fold_waiting_frames(const GPtrArray *tallies, struct catalog *catalog);

/* Leaves only the call by which each wait is known; see is_inside_of_wait(). */
void fold_insides_of_waits(const GPtrArray *tallies, struct catalog *catalog);

#endif
