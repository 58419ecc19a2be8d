/* The results of the three forms of `logprof heap`, before they are printed. The shots that are
 * passed in must have graphs. */
#ifndef DECODER_HEAP_ANSWERS_H
#define DECODER_HEAP_ANSWERS_H

#include "decoder/heap/growth.h"
#include "decoder/heap/path.h"
#include "decoder/model/tally.h"

enum question {
    QUESTION_OVERVIEW,
    QUESTION_WHY,
    QUESTION_DIFF
};

struct heap_answer {
    enum question question;
    const struct heap_shot *shot;
    const struct heap_shot *earlier; /* the shot that changes are measured from; may be null */
    GArray *classes;                 /* struct class_row */
    GPtrArray *paths;                /* in an overview, the result of largest_holders() */
    struct tally *origins;           /* the stacks that allocated the objects */
};

/* Lists the live classes of SHOT with their retained sizes, and what holds the most memory. */
struct heap_answer answer_overview(const struct shots *shots, struct heap_shot *shot,
                                   enum class_order order);

/* Finds the paths that keep objects of CLASSES alive. CLASSES is an array of symbols. */
struct heap_answer answer_why(struct heap_shot *shot, const GPtrArray *classes);

/* Finds what grew between two shots. CLASSES is an array of symbols, or null for every class that
 * changed. */
struct heap_answer answer_diff(struct heap_shot *earlier, struct heap_shot *later,
                               const GPtrArray *classes);

void heap_answer_clear(struct heap_answer *answer);

#endif
