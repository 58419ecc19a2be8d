/* Starts the next piece of a rotated log, or goes on after a gap, in an epoch that needs nothing
 * from before. */
#ifndef PROFILER_SESSION_ROTATION_H
#define PROFILER_SESSION_ROTATION_H

void rotation_init(void);

/* For the housekeeper. Does nothing unless the writer wants such an epoch. */
void rotation_tend(void);

#endif
