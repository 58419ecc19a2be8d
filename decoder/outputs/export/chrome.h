/* Trace-event JSON, for Perfetto and Chrome's DevTools. */
#ifndef DECODER_OUTPUTS_EXPORT_CHROME_H
#define DECODER_OUTPUTS_EXPORT_CHROME_H

#include "decoder/outputs/export/export.h"

void prepare_chrome(struct profile *profile, struct export *export);
void write_chrome(FILE *out, struct profile *profile, const struct export *export);

#endif
