/* Heap shots for programs. */
#ifndef DECODER_OUTPUTS_JSON_HEAP_H
#define DECODER_OUTPUTS_JSON_HEAP_H

#include "decoder/analyses/profile.h"
#include "decoder/heap/answers.h"
#include "decoder/outputs/json/json.h"
#include "decoder/outputs/report_view.h"

/* NEAREST is null, or the symbols to offer for a class that is not there. */
void print_json_heap(FILE *out, const struct profile *profile, const struct heap_answer *answer,
                     const GPtrArray *nearest, const struct report_view *view);

/* Adds `heapshots`, with up to LIMIT shots and as many classes in each. */
void json_add_shots(JsonObject *root, const struct shots *shots, guint limit);

#endif
