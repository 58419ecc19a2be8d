/* What /proc tells of other processes. */
#ifndef DECODER_COMMANDS_PROCESSES_H
#define DECODER_COMMANDS_PROCESSES_H

#include <glib.h>

/* Whether it is a `logprof record`. */
gboolean process_is_record(int pid);

/* The ids of its children, theirs, and so on. */
GArray *process_descendants(int pid);

#endif
