/* speedscope's JSON, with a profile for each thread. */
#ifndef DECODER_OUTPUTS_EXPORT_SPEEDSCOPE_H
#define DECODER_OUTPUTS_EXPORT_SPEEDSCOPE_H

#include "decoder/outputs/export/export.h"

void write_speedscope(FILE *out, struct profile *profile, const struct export *export);

#endif
