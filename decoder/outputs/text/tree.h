/* The report's trees of methods, weighed by the view's metric. */
#ifndef DECODER_OUTPUTS_TEXT_TREE_H
#define DECODER_OUTPUTS_TEXT_TREE_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

/* From the outermost methods to their callees. */
void print_call_tree(FILE *out, const struct profile *profile, const struct report_view *view);

/* From the innermost methods to their callers. */
void print_inverted_tree(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
