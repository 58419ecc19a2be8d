/* The tail files of other processes, as a start finds them. */
#ifndef PROFILER_BUFFERS_STALE_TAILS_H
#define PROFILER_BUFFERS_STALE_TAILS_H

#include <stdbool.h>

/* Whether a live process has the tail file of that log's name, wherever the log has been moved. */
bool tail_is_held(const char *log_path);

/* Removes the file or link at PATH and its memory, but only if it is a tail file. Calls no malloc.
 */
void stale_tail_remove(const char *path);

/* Frees the memory that this user's killed processes have left: each tail file is put beside its
 * log, or else removed in the end. Only a process's first call does this. */
void stale_tails_sweep(void);

#endif
