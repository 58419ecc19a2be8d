/* Heap shots for people. */
#ifndef DECODER_OUTPUTS_TEXT_HEAP_H
#define DECODER_OUTPUTS_TEXT_HEAP_H

#include "decoder/analyses/profile.h"
#include "decoder/heap/answers.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_text_heap(FILE *out, const struct profile *profile, const struct heap_answer *answer,
                     const struct report_view *view);

/* The last LIMIT shots, each with its growth. */
void print_shot_list(FILE *out, const struct shots *shots, guint limit);

#endif
