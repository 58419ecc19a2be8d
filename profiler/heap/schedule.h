/* Which collections get a heap shot. Only a full collection in a single pause can have one; when a
 * shot falls due at another, it is requested, and the runtime worker forces a collection. Nothing
 * takes a lock. */
#ifndef PROFILER_HEAP_SCHEDULE_H
#define PROFILER_HEAP_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* Between these two calls the runtime can take shots. */
void schedule_open(void);
void schedule_close(void);
bool schedule_is_open(void);

/* Drops the requests that the last recording has left. */
void schedule_begin_recording(void);

/* Allows no more shots, and waits up to 10 s for one that is under way. */
void schedule_end_recording(void);

/* Returns a ticket. The caller sees to it that a collection follows. */
uint64_t schedule_request(void);
bool schedule_is_pending(void); /* whether a requested shot has yet to be taken */
uint64_t schedule_last_ticket(void);
bool schedule_has_served(uint64_t ticket);

/* Calls COLLECT for a collection that does not count as one of the program's. */
void schedule_force(void (*collect)(void));

/* For the collecting thread. Returns the number of the shot that this collection gets, or 0. */
uint32_t schedule_begin_full_collection(void);

/* For the collecting thread. Returns true if a shot was due but not taken; it is then requested. */
bool schedule_end_pause(bool ended_major, bool took_shot);

uint32_t schedule_shots_taken(void); /* in this recording */

#endif
