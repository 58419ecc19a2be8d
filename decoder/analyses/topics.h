/* The kinds of profile that can be exported: a topic, and what its stacks are weighed by. */
#ifndef DECODER_ANALYSES_TOPICS_H
#define DECODER_ANALYSES_TOPICS_H

#include "decoder/analyses/profile.h"

struct kind {
    const char *name;
    enum topic topic;
    enum measure measure;
    const char *option; /* that records it */
};

/* Those that had to be asked for come first. Ends with a null name. */
extern const struct kind kinds[];

const struct kind *kind_named(const char *name);

/* The first of `kinds` that has data, or null. */
const struct kind *main_kind(const struct profile *profile);

#endif
