/* Folded stacks, the input of flame graph tools: `outer;inner;class weight`, one line a stack. */
#ifndef DECODER_OUTPUTS_EXPORT_FOLDED_H
#define DECODER_OUTPUTS_EXPORT_FOLDED_H

#include "decoder/outputs/export/export.h"

void write_folded(FILE *out, struct profile *profile, const struct export *export);

#endif
