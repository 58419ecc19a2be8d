/* How much of a profile a report shows. */
#ifndef DECODER_OUTPUTS_REPORT_VIEW_H
#define DECODER_OUTPUTS_REPORT_VIEW_H

#include "decoder/analyses/topics.h"

/* clang-format off */
#define REPORT_SECTIONS(X) \
    X(summary) X(open) X(cpu) X(wall) X(tree) X(inverted) X(allocations) X(calls) X(spans) X(locks) \
    X(exceptions) X(gc) X(pinned) X(heapshots) X(handles) X(finalizers) X(counters) X(jit) \
    X(threads) X(images) X(domains)
/* clang-format on */

#define SECTION_CONSTANT(name) SECTION_##name,
enum section {
    REPORT_SECTIONS(SECTION_CONSTANT) SECTION_COUNT
};

#define SECTION_BIT(name) (1U << SECTION_##name)
#define ALL_SECTIONS ((1U << SECTION_COUNT) - 1)

struct report_view {
    const struct kind *tree_kind; /* null for time, from whichever kind has it */
    guint sections;               /* a bit for each */
    guint rows;                   /* at most, in each section */
    guint stacks;                 /* under each row */
    gboolean minor_stacks;        /* after a row's first, also those under 1% of the section */
    gboolean by_total;
    gboolean names_empty_sections;
    guint frames;        /* in each stack */
    gboolean to_program; /* and the program's innermost, if it is not among them */
};

#endif
