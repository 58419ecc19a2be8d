/* What `logprof export` was asked for. */
#ifndef DECODER_OUTPUTS_EXPORT_EXPORT_H
#define DECODER_OUTPUTS_EXPORT_EXPORT_H

#include "decoder/analyses/topics.h"

#include <stdio.h>

struct export
{
    const struct kind
        *kind; /* else the log's main kind, once it is read; null if it has no stacks */
    gboolean kind_was_given;
    gboolean lines;
    guint64 granularity_ns; /* or FIELD_ABSENT */
    FILE *messages;
    FILE *stream; /* the output, for a format that writes as it reads */

    gpointer state; /* what a format has prepared, if anything */
    GDestroyNotify free_state;
    struct event_sink observer; /* gets every event too, if a format sets it */
};

#endif
