/* The head of a report: what ran, its totals, and what is missing. */
#ifndef DECODER_OUTPUTS_TEXT_SUMMARY_H
#define DECODER_OUTPUTS_TEXT_SUMMARY_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_summary(FILE *out, const struct profile *profile, const struct report_view *view);

/* Prints nothing if the log has no labels. */
void print_labels(FILE *out, const struct recording *recording);

/* A line for each problem and note. */
void print_caveats(FILE *out, const struct profile *profile);

#endif
