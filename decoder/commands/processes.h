/* Looks up other processes in /proc. */
#ifndef DECODER_COMMANDS_PROCESSES_H
#define DECODER_COMMANDS_PROCESSES_H

#include <glib.h>

/* Whether that process is a `logprof record`. */
gboolean process_is_record(int pid);

/* Returns the id of a process that was started with NAME=VALUE in its environment, or 0. */
int process_with_variable(const char *name, const char *value);

/* Returns the ids of the process's children, their children and so on, as an array of int. */
GArray *process_descendants(int pid);

#endif
