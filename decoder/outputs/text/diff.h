/* Comparisons of two runs, for people and for programs. */
#ifndef DECODER_OUTPUTS_TEXT_DIFF_H
#define DECODER_OUTPUTS_TEXT_DIFF_H

#include "decoder/analyses/comparison.h"

#include <stdio.h>

struct diff_report {
    const struct profile *before;
    const struct profile *after;
    GArray *comparisons;
    guint rows;                          /* at most, in each table */
    const struct regression *regression; /* null unless one was looked for */
};

void print_text_diff(FILE *out, const struct diff_report *report);
void print_json_diff(FILE *out, const struct diff_report *report);

/* "+20.0% (1 s to 1.2 s)". The caller frees the result. */
char *describe_change(struct change change, enum measure measure);

#endif
