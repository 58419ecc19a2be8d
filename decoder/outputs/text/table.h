/* A ranked table of classes or methods, with the heaviest stacks under each row. */
#ifndef DECODER_OUTPUTS_TEXT_TABLE_H
#define DECODER_OUTPUTS_TEXT_TABLE_H

#include "decoder/analyses/profile.h"
#include "decoder/analyses/ranking.h"
#include "decoder/outputs/report_view.h"
#include "decoder/outputs/units.h"

#include <stdio.h>

/* Prints nothing and returns FALSE if there are no rows. Of LAYOUT, only the title, subject, flags
 * and metrics are used, so it need not be in the table of topics. */
gboolean print_table(FILE *out, const struct topic *layout, const struct tally *tally,
                     const struct catalog *catalog, const struct report_view *view);

/* The parts of a table, for those whose rows are ranked otherwise. SUBJECT heads the names, and a
 * row's name is to be appended to its figures. */
void print_table_heading(FILE *out, const struct topic *layout, const char *subject);
GString *spell_figures(const struct topic *layout, const struct row *row, guint64 whole);
void print_stacks(FILE *out, const struct topic *layout, const struct row *row, guint64 whole,
                  const struct report_view *view);

/* Whether the view ends its table before the row with that index and weight. */
gboolean is_left_out(const struct report_view *view, guint index, guint64 weight, guint64 heaviest);

/* If the view asks for that, says what would have recorded TOPIC. */
void print_empty_topic(FILE *out, const struct profile *profile, const struct topic *topic,
                       const struct report_view *view);

/* Prints LEAD and the group's frames. With ROW_IS_SITE, the row above has named the innermost
 * method, so only its line is given. */
void print_frames(FILE *out, const char *lead, const struct stack_group *group,
                  gboolean row_is_site);

/* Says that a list goes on, if it does. */
void print_remainder(FILE *out, guint shown, guint count);

#endif
