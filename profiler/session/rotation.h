/* Starts the next piece of a rotated log, or goes on after a gap, in an epoch that needs nothing
 * from before. */
#ifndef PROFILER_SESSION_ROTATION_H
#define PROFILER_SESSION_ROTATION_H

/* For the first epoch of a recording, with its lock held. */
void rotation_start(void);

/* For after its last epoch has been retired. */
void rotation_release(void);

/* For the housekeeper. Does nothing unless the writer wants such an epoch. */
void rotate_if_wanted(void);

#endif
