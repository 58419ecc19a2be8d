/* A ranked table of classes or methods, with the heaviest stacks under each row. */
#ifndef DECODER_OUTPUTS_TEXT_TABLE_H
#define DECODER_OUTPUTS_TEXT_TABLE_H

#include "decoder/analyses/ranking.h"
#include "decoder/outputs/report_view.h"
#include "decoder/outputs/units.h"

#include <stdio.h>

struct column {
    const char *heading; /* null after the last */
    enum measure measure;
    gboolean inclusive;
};

struct table_layout {
    const char *title;
    const char *source;  /* what records it */
    const char *subject; /* the heading over the names */
    gboolean by_class;
    gboolean with_stacks;
    struct column columns[4]; /* the first ranks the rows */
};

struct figure as_measure(enum measure measure, guint64 amount);

void print_table(FILE *out, const struct table_layout *layout, const struct tally *tally,
                 const struct catalog *catalog, const struct report_view *view);

/* The group's frames after LEAD. With ROW_IS_SITE, the first has been named already. */
void print_frames(FILE *out, const char *lead, const struct stack_group *group,
                  gboolean row_is_site);

/* Says that a list goes on, if it does. */
void print_remainder(FILE *out, guint shown, guint count);

#endif
