/* The recorder's side of format/tail.h. Without a tail file, all but the first do nothing or fail.
 */
#ifndef PROFILER_LOG_TAIL_H
#define PROFILER_LOG_TAIL_H

#include "format/tail.h"

/* LOG_PATH is absolute. Returns whether there is a tail file now. */
bool tail_create(const char *log_path, uint64_t run);
bool tail_exists(void);

/* Returns zeroed memory whose disk space is reserved, or null. SPARINGLY leaves a disk that is
 * nearly full to the log. Takes no lock and does not call malloc. */
void *tail_map(size_t size, bool sparingly);
void tail_note_partial(void);

/* For the writer. */
void tail_note_moment(struct tail_moment moment);
void tail_remove(void);

#endif
