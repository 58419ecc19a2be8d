#ifndef DECODER_OUTPUTS_TEXT_REPORT_H
#define DECODER_OUTPUTS_TEXT_REPORT_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

/* Problems and notes are printed whatever the view. */
void print_text_report(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
