#ifndef DECODER_OUTPUTS_JSON_REPORT_H
#define DECODER_OUTPUTS_JSON_REPORT_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

/* Scripts depend on every key: add, but never rename or remove. A topic that the view leaves out
 * is an empty list. */
void print_json_report(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
