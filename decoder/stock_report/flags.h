/* The command line of Mono's tool, and the job that it describes. */
#ifndef DECODER_STOCK_REPORT_FLAGS_H
#define DECODER_STOCK_REPORT_FLAGS_H

#include "decoder/stock_report/tracking.h"

struct report {
    const char *name;
    report_printer *print;
};

struct job {
    struct stock_view view;
    struct filter filter;
    struct tracking tracking;
    GPtrArray *reports;
    char *out_path;
    char *name_part;
    gboolean debug;
};

/* Returns the log's name, or null. */
const char *parse_flags(struct job *job, int argc, char **argv, GError **error);

#endif
