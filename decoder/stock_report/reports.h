/* The reports of mprof-report, with its headings and columns. */
#ifndef DECODER_STOCK_REPORT_REPORTS_H
#define DECODER_STOCK_REPORT_REPORTS_H

#include "decoder/readers/mlpd/facts.h"
#include "decoder/stock_report/details.h"

#include <stdio.h>

enum method_order {
    METHODS_BY_TOTAL,
    METHODS_BY_SELF,
    METHODS_BY_CALLS
};

struct stock_view {
    FILE *out;
    gboolean traces;
    gboolean verbose;
    guint frames;
    enum method_order method_order;
    enum measure class_order;
    gboolean counters_by_category;

    const struct profile *profile;
    struct details *details;
    struct mlpd_facts facts; /* all zero unless the file is MLPD */
};

typedef void report_printer(const struct stock_view *view);

/* process.c */
report_printer print_header, print_jit, print_metadata, print_threads, print_domains,
    print_contexts, print_stats;
/* memory.c */
report_printer print_gc, print_allocations, print_shots;
/* execution.c */
report_printer print_samples, print_calls, print_exceptions, print_monitors;
/* counters.c */
report_printer print_counters;

#endif
