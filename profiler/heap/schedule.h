/* Which collections get a heap shot. Only a full collection in a single pause can have one; when a
 * shot falls due at another, it is requested, and the agent forces a collection. Nothing takes a
 * lock. */
#ifndef PROFILER_HEAP_SCHEDULE_H
#define PROFILER_HEAP_SCHEDULE_H

#include <stdbool.h>
#include <stdint.h>

/* Between these two calls the runtime can take shots. */
void schedule_open(void);
void schedule_close(void);
bool schedule_is_open(void);

/* Returns a ticket. The caller sees to it that a collection follows. */
uint64_t schedule_request(void);
bool schedule_is_owed(void);
uint64_t schedule_last_ticket(void);
bool schedule_has_served(uint64_t ticket);

/* Calls COLLECT for a collection that does not count as one of the program's. */
void schedule_force(void (*collect)(void));

/* For the collecting thread. The first is for the start of a full collection, and returns the
 * shot's number or 0. The second returns whether a shot is owed now. */
uint32_t schedule_begin_full_collection(void);
bool schedule_end_pause(bool ended_major, bool took_shot);

uint32_t schedule_shots_taken(void);

#endif
