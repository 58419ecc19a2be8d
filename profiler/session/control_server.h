/* The socket of the option `control`. */
#ifndef PROFILER_SESSION_CONTROL_SERVER_H
#define PROFILER_SESSION_CONTROL_SERVER_H

/* Does nothing if it is open already. Tells the user if it fails. Needs the recorder's lock. */
void control_open(void);

/* Removes the socket's name, so that no more clients come. Any context. */
void control_remove_name(void);

/* Also ends its thread. Needs the recorder's lock. */
void control_close(void);

#endif
