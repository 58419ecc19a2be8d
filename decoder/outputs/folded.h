/* Folded stacks, the input of flame graph tools: `outer;inner;class weight`, one line a stack. */
#ifndef DECODER_OUTPUTS_FOLDED_H
#define DECODER_OUTPUTS_FOLDED_H

#include "decoder/analyses/kinds.h"

#include <stdio.h>

void print_folded(FILE *out, const struct profile *profile, const struct kind *kind,
                  gboolean lines);

#endif
