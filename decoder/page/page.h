/* The one-file HTML report. */
#ifndef DECODER_PAGE_PAGE_H
#define DECODER_PAGE_PAGE_H

#include "decoder/outputs/export.h"

/* The first comes before any event. */
void prepare_page(struct profile *profile, struct export *export);
void write_page(FILE *out, struct profile *profile, const struct export *export);

/* A differential flame graph for each kind that both have, opening on KIND. Each profile has its
 * own catalog. */
void write_diff_page(FILE *out, struct profile *before, struct profile *after,
                     const struct kind *kind);

#endif
