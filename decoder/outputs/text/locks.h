#ifndef DECODER_OUTPUTS_TEXT_LOCKS_H
#define DECODER_OUTPUTS_TEXT_LOCKS_H

#include "decoder/outputs/text/table.h"

/* A row for each contended lock, with who held it. */
void print_each_lock(FILE *out, const struct profile *profile, const struct report_view *view);

#endif
