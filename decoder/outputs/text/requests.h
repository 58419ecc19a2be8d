/* The section on requests: the table of routes, and what each route's requests did. */
#ifndef DECODER_OUTPUTS_TEXT_REQUESTS_H
#define DECODER_OUTPUTS_TEXT_REQUESTS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_requests(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
