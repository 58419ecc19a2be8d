/* Carries out the requests of `logprof control`. For the control thread. */
#ifndef PROFILER_SESSION_CONTROL_ACTIONS_H
#define PROFILER_SESSION_CONTROL_ACTIONS_H

#include "format/launch/control.h"

#include <stdbool.h>
#include <stdint.h>

struct action {
    bool has_begun;
    uint32_t generation;  /* of the recording that the tickets are for */
    uint64_t shot_ticket; /* each is 0 if there is no need to wait for it */
    uint64_t flush_ticket;
    uint64_t lost_before;
    char request[CONTROL_REQUEST_LIMIT];
    char answer[2048];
};

/* REQUEST is one line, without its end. */
void action_begin(struct action *action, const char *request);

/* Returns the answer once it is ready, else null. Only ending or beginning a recording takes long.
 */
const char *action_advance(struct action *action);

#endif
