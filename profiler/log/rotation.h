/* Starts the next piece of a rotated log, with all that it needs to be read alone. */
#ifndef PROFILER_LOG_ROTATION_H
#define PROFILER_LOG_ROTATION_H

void rotation_init(void);

/* For the agent. Does nothing unless the piece is full. */
void rotation_tend(void);

#endif
