/* The reader of perf maps: lines of START SIZE NAME. */
#ifndef DECODER_READERS_PERF_MAP_H
#define DECODER_READERS_PERF_MAP_H

#include "decoder/model/input.h"
#include "decoder/model/perf_record.h"

gboolean perf_map_recognize(struct input *input);
void perf_map_read(struct input *input, struct perf_reading *reading);

#endif
