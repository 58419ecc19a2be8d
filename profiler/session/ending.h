/* The ends of a program that its runtime does not shut down for: SIGTERM, SIGINT, SIGHUP, and an
 * unhandled exception. The program's threads wait while the housekeeper finishes the log, and the
 * process then dies of that signal, as it would have. */
#ifndef PROFILER_SESSION_ENDING_H
#define PROFILER_SESSION_ENDING_H

#include "format/ending.h"
#include "profiler/base/clock.h"

#include <signal.h>

/* The longest that a log may take to finish: for a stalled output, and then for its command. */
#define ENDING_LIMIT_NS (15 * NS_PER_SECOND)

/* How the runtime ends the process after an unhandled exception. */
struct ending_runtime {
    const void *code; /* any address in its own library */
    bool aborts;      /* else it calls exit() */

    /* For the thread that does so: whether such an exception is the reason. Any context. */
    bool (*has_unhandled_exception)(void);
};

/* For an adapter, once the recorder runs. */
void ending_watch(struct ending_runtime runtime);

/* From here until ending_let_signal_act(), a fatal signal waits for the housekeeper to finish the
 * log. */
void ending_await_log(void);

/* CLEAN_UP runs as the process ends, by exit or by such a signal, and may run more than once. It
 * must be safe in a signal handler. */
void ending_set_clean_up(void (*clean_up)(void));
void ending_clean_up(void);

/* For a handler that exit() runs. */
struct ending ending_by_exit(void);

/* The cause is ENDING_UNKNOWN unless a signal is waiting to end the process. */
struct ending ending_by_signal(void);

/* For a thread that is about to finish the log, and so must not be made to wait for it. Returns its
 * signal mask from before. */
sigset_t ending_block_signals(void);

/* Stops the program's threads for good if a signal is waiting, so that they do nothing that the log
 * lacks. They may hold any lock from then on, that of malloc() too. */
void ending_stop_threads(void);

/* For once the log is finished. Ends the process if a signal is waiting to, and lets any later one
 * act at once. */
void ending_let_signal_act(void);

#endif
