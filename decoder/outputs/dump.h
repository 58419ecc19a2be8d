/* One event a line: seconds, thread id, kind, then the fields as NAME=VALUE. */
#ifndef DECODER_OUTPUTS_DUMP_H
#define DECODER_OUTPUTS_DUMP_H

#include "decoder/model/event.h"

#include <stdio.h>

struct dump {
    FILE *out;
    guint frames; /* of each stack, innermost first */
    GString *line;
};

/* DATA is a struct dump. */
void dump_event(const struct event *event, gpointer data);

#endif
