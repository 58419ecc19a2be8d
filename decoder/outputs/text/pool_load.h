/* The section on the runtime's thread pool. */
#ifndef DECODER_OUTPUTS_TEXT_POOL_LOAD_H
#define DECODER_OUTPUTS_TEXT_POOL_LOAD_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

/* At first look, it leaves out a pool that never starved. */
void print_pool_load(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
