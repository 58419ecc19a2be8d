/* Lines and traces as mprof-report lays them out. */
#ifndef DECODER_STOCK_REPORT_LINES_H
#define DECODER_STOCK_REPORT_LINES_H

#include "decoder/analyses/ranking.h"
#include "decoder/stock_report/reports.h"

#include <inttypes.h>

/* Prints TABS tabs and a line, escaping the line. */
void print_indented(FILE *out, int tabs, const char *format, ...) G_GNUC_PRINTF(3, 4);
#define LINE(view, tabs, ...) print_indented((view)->out, tabs, __VA_ARGS__)

void print_heading(const struct stock_view *view, const char *heading);

/* As the C library prints a pointer. */
struct pointer_text {
    char text[24];
};
struct pointer_text as_pointer(guint64 value);

/* The innermost COUNT frames, outermost first. */
void print_frames(FILE *out, int tabs, const struct stack *stack, guint count);

/* With --traces, each of the row's stacks under "N UNIT from:". SKIPPED innermost frames are left
 * out. */
void print_traces(const struct stock_view *view, const struct row *row, enum measure by,
                  const char *unit, guint skipped);

static inline double as_seconds(guint64 ns)
{
    return (double)ns / 1e9;
}

#endif
