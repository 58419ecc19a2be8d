/* One event a line: seconds, thread id, kind, then the fields as NAME=VALUE. */
#ifndef DECODER_OUTPUTS_TEXT_DUMP_H
#define DECODER_OUTPUTS_TEXT_DUMP_H

#include "decoder/model/event.h"
#include "decoder/model/perf_record.h"

#include <stdio.h>

struct dump {
    FILE *out;
    guint frames; /* of each stack, innermost first */
    GString *line;
};

/* DATA is a struct dump. */
void dump_event(const struct event *event, gpointer data);

/* DATA is a FILE. */
void dump_perf_record(const struct perf_record *record, gpointer data);

#endif
