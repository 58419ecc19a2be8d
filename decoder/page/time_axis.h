/* Puts the buckets of all processes on the page's one axis of time; see analyses/processes.h.
 *
 * Each log is shifted to its place while it is read. That place is final if the logs come in the
 * order of their starts, as those of a recording do. If not, whole buckets are moved afterwards,
 * which is right to within half a bucket. */
#ifndef DECODER_PAGE_TIME_AXIS_H
#define DECODER_PAGE_TIME_AXIS_H

#include "decoder/analyses/processes.h"

/* Makes the tallies of the named metrics keep buckets. Call this before any event. */
struct time_axis *time_axis_new(struct profile *profile);
void time_axis_free(struct time_axis *axis);

/* Call this once all logs are read, and before the buckets are used. */
void time_axis_finish(struct time_axis *axis, const struct processes *processes);

#endif
