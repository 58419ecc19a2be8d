#ifndef DECODER_OUTPUTS_TEXT_TREE_H
#define DECODER_OUTPUTS_TEXT_TREE_H

#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_tree(FILE *out, const struct profile *profile, const struct report_view *view,
                gboolean inverted);

#endif
