/* pprof's gzipped protocol buffer, with every topic that the logs have. */
#ifndef DECODER_OUTPUTS_EXPORT_PPROF_H
#define DECODER_OUTPUTS_EXPORT_PPROF_H

#include "decoder/outputs/export/export.h"

void write_pprof(FILE *out, struct profile *profile, const struct export *export);

#endif
