/* How much of a profile a report shows. */
#ifndef DECODER_OUTPUTS_REPORT_VIEW_H
#define DECODER_OUTPUTS_REPORT_VIEW_H

#include "decoder/analyses/topics.h"

struct report_view {
    topic_set topics;
    const struct metric *tree_metric; /* null for CPU time, or else the profile's main metric */
    guint rows;                       /* at most, in each table */
    guint stacks;                     /* at most, under each row */
    guint frames;                     /* at most, in each stack */
    gboolean
        minor_stacks;    /* also show stacks, after a row's first, that are under 1% of the table */
    gboolean to_program; /* add the program's innermost frame if it is not among FRAMES */
    gboolean by_total;   /* rank methods with their callees */
    gboolean by_program; /* rank by the program frame, and not by the innermost one */
    gboolean is_brief;   /* the first look, which leaves out what is small or seldom needed */
    gboolean names_empty_topics; /* say of a topic without data what would record it */
};

#endif
