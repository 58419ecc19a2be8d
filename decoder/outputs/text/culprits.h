/* The table that ranks a topic by the program's methods, with what each was doing. */
#ifndef DECODER_OUTPUTS_TEXT_CULPRITS_H
#define DECODER_OUTPUTS_TEXT_CULPRITS_H

#include "decoder/analyses/topics.h"
#include "decoder/outputs/report_view.h"

#include <stdio.h>

/* Prints nothing and returns FALSE if there are no rows. LAYOUT is as for print_table(). */
gboolean print_culprits(FILE *out, const struct topic *layout, const struct tally *tally,
                        struct catalog *catalog, const struct report_view *view);

#endif
