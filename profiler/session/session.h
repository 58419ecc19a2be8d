/* One recording: its options, its output, and the parts that run for as long as it does.
 *
 * A process has at most one at a time. The parts keep their state in their own files, at fixed
 * addresses that event paths and signal handlers can reach, and set it up anew at each start. */
#ifndef PROFILER_SESSION_SESSION_H
#define PROFILER_SESSION_SESSION_H

#include "profiler/base/failure.h"
#include "profiler/log/sink.h"
#include "profiler/session/adapter.h"

struct session {
    /* The caller sets these before the start. session_release() frees the options and their text.
     */
    struct options options;
    char *options_text;
    const char *runtime_name;
    const struct log_sink *sink;
    const struct adapter *adapter;     /* one that was listening before the start, or null */
    bool is_beside;                    /* see struct destination */
    void (*finish_if_signalled)(void); /* for the housekeeper to call */

    /* The rest is the session's own. */
    struct checked_fd output;
    size_t started_parts;
    struct ending ending;
    bool ends_with_process;
};

/* If a part fails to start, those before it are stopped again. session_release() follows either
 * way.
 */
bool session_start(struct session *session, struct failure *failure);

/* Finishes the log. This waits for nothing without a limit, and frees nothing, as the process may
 * be ending with its threads stopped anywhere. */
void session_stop(struct session *session, struct ending ending, bool ends_with_process);

/* Ends the helper threads and frees all that the recording had. Returns false if a thread is still
 * at work, such as a writer whose output has stalled. The call must then be repeated before the
 * next start. Ordinary context. */
bool session_release(struct session *session, struct failure *failure);

/* For the child of a fork, which has the parent's descriptors but none of its threads. */
void session_after_fork(const struct session *session);

#endif
