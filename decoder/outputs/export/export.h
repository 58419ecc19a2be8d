/* What `logprof export` was asked for. */
#ifndef DECODER_OUTPUTS_EXPORT_EXPORT_H
#define DECODER_OUTPUTS_EXPORT_EXPORT_H

#include "decoder/analyses/profile.h"
#include "decoder/model/search_paths.h"

#include <stdio.h>

struct export
{
    /* What --kind named or else, once the logs are read, their main metric. Null if they have no
     * stacks. */
    const struct metric *metric;
    gboolean metric_was_given;
    gboolean lines;
    gboolean runtime_names;
    gboolean with_arguments;
    gboolean with_source;
    char **source_folders; /* null-terminated; may be null */
    const struct search_paths *search;
    guint64 granularity_ns; /* or FIELD_ABSENT */
    FILE *messages;
    FILE *stream; /* the output, for a format that writes as it reads */

    gpointer state; /* what a format has prepared, if anything */
    GDestroyNotify free_state;
};

#endif
