/* Threads of the module's own. */
#ifndef PROFILER_BASE_HELPER_THREAD_H
#define PROFILER_BASE_HELPER_THREAD_H

#include <pthread.h>

/* Starts a thread with every signal but SIGBUS blocked: it handles none of the host's, and the
 * SIGPIPE or SIGXFSZ of a failed write stays pending on it for ever. Returns 0 or an error number.
 */
int helper_thread_start(pthread_t *thread, const char *name, void *(*run)(void *));

#endif
