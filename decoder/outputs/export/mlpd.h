/* MLPD, for mprof-report and other readers of Mono's own logs. It is written as the events come. */
#ifndef DECODER_OUTPUTS_EXPORT_MLPD_H
#define DECODER_OUTPUTS_EXPORT_MLPD_H

#include "decoder/outputs/export/export.h"

/* EXPORT must have its stream. */
void prepare_mlpd(struct profile *profile, struct export *export);
void write_mlpd(FILE *out, struct profile *profile, const struct export *export);

#endif
