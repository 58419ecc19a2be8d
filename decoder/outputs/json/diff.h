/* A comparison of two runs, for programs. */
#ifndef DECODER_OUTPUTS_JSON_DIFF_H
#define DECODER_OUTPUTS_JSON_DIFF_H

#include "decoder/outputs/diff_report.h"

#include <stdio.h>

void print_json_diff(FILE *out, const struct diff_report *report);

#endif
