/* The module's side of format/launch/record_list.h. */
#ifndef PROFILER_LOG_RECORD_LIST_H
#define PROFILER_LOG_RECORD_LIST_H

#include "profiler/base/checked_fd.h"

/* Locks the list and returns its descriptor, or -1 outside `logprof record`. FIRST tells whether
 * this process is the one that gets the log's plain name. */
int record_list_open(bool *first);

/* Whether an earlier process of the command wrote that log. It may have had this one's id. */
bool record_list_has(const char *log_path);

/* LOG is null if the process has none. */
void record_list_append(int list, const struct checked_fd *log);
void record_list_close(int list);

/* Tells `logprof record` that the module was loaded, but refused its options. */
void record_list_note_refusal(void);

#endif
