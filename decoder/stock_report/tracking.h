/* --track and --find: prints what happens at some addresses, as the events come. */
#ifndef DECODER_STOCK_REPORT_TRACKING_H
#define DECODER_STOCK_REPORT_TRACKING_H

#include "decoder/stock_report/reports.h"

struct tracking {
    GHashTable *addresses; /* those of --track have a null value */
    guint64 least_size;    /* this and the next choose more addresses; 0 and null for neither */
    const char *name_part;

    GPtrArray *shot_classes; /* names */
    guint64 holder;
    const char *holder_class;
};

struct tracking tracking_new(void);
void tracking_clear(struct tracking *tracking);
gboolean tracking_is_wanted(const struct tracking *tracking);
void tracking_take(struct tracking *tracking, const struct stock_view *view,
                   const struct event *event);

#endif
