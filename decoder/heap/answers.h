/* The three answers of `logprof heap`, as data. Their shots must have graphs. */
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
    const struct heap_shot *earlier; /* what the changes are from; may be null */
    GArray *classes;                 /* struct class_row */
    GPtrArray *paths;                /* for an overview, the holders */
    struct tally *origins;
};

struct heap_answer answer_overview(const struct shots *shots, struct heap_shot *shot,
                                   enum class_order order);

/* CLASSES is an array of symbols. For a difference it may be null, for all that changed. */
struct heap_answer answer_why(struct heap_shot *shot, const GPtrArray *classes);
struct heap_answer answer_diff(struct heap_shot *earlier, struct heap_shot *later,
                               const GPtrArray *classes);

void heap_answer_clear(struct heap_answer *answer);

#endif
