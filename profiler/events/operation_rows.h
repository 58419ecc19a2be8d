/* Writes operations that have ended to the log. */
#ifndef PROFILER_EVENTS_OPERATION_ROWS_H
#define PROFILER_EVENTS_OPERATION_ROWS_H

#include "profiler/events/operation_table.h"

/* For one that the calling thread has ended at TICKS, and taken out of the table. */
void operation_write_row(const struct operation *operation, uint64_t ticks);

/* An operation that ends while another thread still works on it is written only once that thread
 * has added its part, or has had time to. So a helper thread calls this now and then. */
void operations_write_lingering(void);

/* Writes the rest of those, and says how many operations have not ended. It waits for nothing
 * without a limit. */
void operations_finish_recording(void);

#endif
