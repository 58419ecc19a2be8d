/* Carries out the requests of `logprof control`. For the control thread. */
#ifndef PROFILER_SESSION_CONTROL_ACTIONS_H
#define PROFILER_SESSION_CONTROL_ACTIONS_H

#include "profiler/base/checked_fd.h"

#include <stdint.h>

struct action {
    uint64_t shot_ticket; /* 0 once there is no need to wait for it */
    uint64_t flush_ticket;
    uint64_t lost_before;
    char answer[2048];
};

/* REQUEST is one line, without its end. Neither function waits for long; the second returns whether
 * the answer is ready. */
void action_begin(struct action *action, char *request, const struct output *log);
bool action_advance(struct action *action);

#endif
