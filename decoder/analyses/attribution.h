/* Gives the weight of each stack to the code that the user can change.
 * decoder/page/attribution.js has the same rule, and tests/e2e/page.sh compares the two. */
#ifndef DECODER_ANALYSES_ATTRIBUTION_H
#define DECODER_ANALYSES_ATTRIBUTION_H

#include "decoder/model/tally.h"

/* The innermost frame of the program's own code, or null if the stack has none. A method that
 * completes a task is not the program frame of the library code that then resumes on its stack. */
const struct stack *program_frame(const struct stack *stack);

/* The frame whose callers have no bearing on the blame: the program frame, the one that resumes an
 * async method, or the root. */
const struct stack *last_blamable_frame(const struct stack *stack);

/* Who answers for one stack. */
struct blame {
    const struct symbol *method;  /* the program frame's, or a stand-in as in struct culprit */
    const struct stack *frame;    /* null for a stand-in */
    const struct symbol *beneath; /* what METHOD called, past any plumbing; null for its own code */
};

struct blame blame_stack(const struct stack *stack, struct catalog *catalog);

/* A method of the program, with all that happened in it and in the libraries beneath it. Stacks
 * without a program frame go to a stand-in: [GC], [JIT], or an assembly's name in brackets. */
struct culprit {
    const struct symbol *method; /* has ROLE_PROGRAM unless it is a stand-in */
    struct amounts amounts;
    guint64 weight;
    GPtrArray *cells;

    /* Of each of these, the one that has the most of WEIGHT, and how much that is. */
    const struct location *line; /* null if no stack has one */
    guint64 line_weight;
    const struct symbol *beneath; /* what it called; null if its own code outweighs every callee */
    guint64 beneath_weight;
    const struct symbol *class; /* null for a topic that has none */
    guint64 class_weight;
};

/* Returns an array of struct culprit, heaviest first, that frees its members. CELLS are those of a
 * tally, or any part of them. The result is the same whether or not native frames are folded. */
GPtrArray *rank_culprits(const GPtrArray *cells, struct catalog *catalog, enum measure by);

#endif
