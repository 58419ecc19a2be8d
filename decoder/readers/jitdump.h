/* The reader of perf's jitdump files, in either byte order. */
#ifndef DECODER_READERS_JITDUMP_H
#define DECODER_READERS_JITDUMP_H

#include "decoder/model/input.h"
#include "decoder/model/perf_record.h"

gboolean jitdump_recognize(struct input *input);
void jitdump_read(struct input *input, struct perf_reading *reading);

#endif
