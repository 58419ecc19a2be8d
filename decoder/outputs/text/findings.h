/* The findings, with which the text report opens. */
#ifndef DECODER_OUTPUTS_TEXT_FINDINGS_H
#define DECODER_OUTPUTS_TEXT_FINDINGS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_findings(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
