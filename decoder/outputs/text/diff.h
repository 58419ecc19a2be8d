/* A comparison of two runs, for people. */
#ifndef DECODER_OUTPUTS_TEXT_DIFF_H
#define DECODER_OUTPUTS_TEXT_DIFF_H

#include "decoder/outputs/diff_report.h"

#include <stdio.h>

void print_text_diff(FILE *out, const struct diff_report *report);

/* "+20.0% (1 s to 1.2 s)". The caller frees the result. */
char *describe_change(struct change change, const struct comparison *comparison);

#endif
