/* What `logprof diff` has found, for its text and its JSON. */
#ifndef DECODER_OUTPUTS_DIFF_REPORT_H
#define DECODER_OUTPUTS_DIFF_REPORT_H

#include "decoder/analyses/route_comparison.h"

struct diff_report {
    const struct profile *before;
    const struct profile *after;
    GArray *comparisons;
    GArray *routes;                      /* struct route_change */
    guint rows;                          /* at most, in each table */
    const struct regression *regression; /* null unless one was looked for */
};

#endif
