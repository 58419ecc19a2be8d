/* The recorder's side of format/tail.h. Without a tail file, all but the first three do nothing or
 * fail. */
#ifndef PROFILER_LOG_TAIL_H
#define PROFILER_LOG_TAIL_H

#include "format/tail.h"

/* LOG_PATH is absolute. Returns whether there is a tail file now. */
bool tail_create(const char *log_path, uint64_t run);
bool tail_exists(void);

/* Whether a live process has the tail file of that name, wherever its log has been moved. */
bool tail_is_held(const char *log_path);

/* Returns zeroed memory whose disk space is reserved, or null. Of a disk that is nearly full it
 * leaves most to the log, or all if SPARINGLY. Takes no lock and does not call malloc. */
void *tail_map(size_t size, bool sparingly);
void tail_note_partial(void);

/* For the writer. */
void tail_note_moment(struct tail_moment moment);
void tail_note_written(uint64_t piece, uint32_t chunks);
void tail_keep_lock(void);
void tail_remove(void);

/* For the child of a fork. */
void tail_abandon(void);

#endif
