/* The table of the file formats that logprof reads. A file is told by its content. */
#ifndef DECODER_READERS_READERS_H
#define DECODER_READERS_READERS_H

#include "decoder/model/event.h"
#include "decoder/model/input.h"
#include "decoder/model/perf_record.h"

/* A reader has one of the two functions that read. */
struct reader {
    const char *format_name;
    gboolean (*recognize)(struct input *input); /* uses none of the input up */

    /* For a log. Damage is no error: it goes into the recording's problems. */
    gboolean (*read_events)(struct input *input, const struct reading *reading,
                            struct recording *recording, GError **error);

    /* For a file that names code for perf. */
    void (*read_perf_records)(struct input *input, struct perf_reading *reading);
};

/* Returns null if no reader knows the input. */
const struct reader *find_reader(struct input *input);

#endif
