/* The one-file HTML report. */
#ifndef DECODER_PAGE_PAGE_H
#define DECODER_PAGE_PAGE_H

#include "decoder/outputs/export/export.h"

/* Call this before any event. */
void prepare_page(struct profile *profile, struct export *export);

void write_page(FILE *out, struct profile *profile, const struct export *export);

/* A differential flame graph for the metric of each struct comparison, and a table with a row for
 * each struct route_change. */
void write_diff_page(FILE *out, struct profile *before, struct profile *after,
                     const GArray *comparisons, const GArray *routes);

#endif
