/* The report's section on the calls and lock waits that were open when a log ended. */
#ifndef DECODER_OUTPUTS_TEXT_UNFINISHED_H
#define DECODER_OUTPUTS_TEXT_UNFINISHED_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_unfinished(FILE *out, const struct profile *profile, const struct report_view *view);

/* A line under the table of blocking waits. */
void print_count_of_open_waits(FILE *out, const struct profile *profile,
                               const struct report_view *view);

#endif
