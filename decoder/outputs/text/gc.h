/* The report's sections on the collector and the runtime's counters. */
#ifndef DECODER_OUTPUTS_TEXT_GC_H
#define DECODER_OUTPUTS_TEXT_GC_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

void print_collections(FILE *out, const struct profile *profile, const struct report_view *view);
void print_handles(FILE *out, const struct profile *profile, const struct report_view *view);
void print_counters(FILE *out, const struct profile *profile, const struct report_view *view);

/* "gen0 4 MB, gen1 ...", without those whose size is OMITTED. The caller frees the result. */
char *spell_heaps(const guint64 heaps[HEAP_COUNT], guint64 omitted);

#endif
