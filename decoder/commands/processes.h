/* What /proc tells of other processes. */
#ifndef DECODER_COMMANDS_PROCESSES_H
#define DECODER_COMMANDS_PROCESSES_H

#include <glib.h>

/* Whether it is a `logprof record`. */
gboolean process_is_record(int pid);

/* The id of one that was started with this in its environment, or 0. */
int process_with_variable(const char *name, const char *value);

/* The ids of its children, theirs, and so on. */
GArray *process_descendants(int pid);

#endif
