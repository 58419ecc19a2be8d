/* The socket of the option `control`. Its thread never blocks on a client, and the program's
 * threads never wait for it. */
#ifndef PROFILER_SESSION_CONTROL_SERVER_H
#define PROFILER_SESSION_CONTROL_SERVER_H

#include "profiler/base/checked_fd.h"

/* Does nothing without the option. Tells the user if it fails. */
void control_open(const struct output *log);

/* Removes the socket's name. */
void control_close(void);

/* For the child of a fork. */
void control_abandon(void);

#endif
