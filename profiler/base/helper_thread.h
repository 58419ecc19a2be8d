/* The module's own threads.
 *
 * Each job has one static struct helper_thread, and runs once for every recording. Its thread ends
 * with the job, unless it has been attached to a runtime: ending would then call into a runtime
 * that may be gone, so it parks until the job is started again. */
#ifndef PROFILER_BASE_HELPER_THREAD_H
#define PROFILER_BASE_HELPER_THREAD_H

#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct helper_thread {
    const char *name; /* for top and debuggers; at most 15 bytes */
    void (*run)(void);

    /* The rest is private, and starts as zeros. */
    atomic_bool is_initialized;
    atomic_bool is_running;
    atomic_bool should_end;
    atomic_bool parks;
    _Atomic pid_t tid;
    sem_t wake;
    sem_t unpark;
    struct helper_thread *next;
};

/* Runs the job. Returns 0 or an error number, which is EBUSY if its last run has not returned. One
 * thread at a time may start a given job. */
int helper_thread_start(struct helper_thread *helper);

/* These four take no lock, so a signal handler may call them. */
void helper_thread_wake(struct helper_thread *helper);
void helper_thread_ask_to_end(struct helper_thread *helper);
bool helper_thread_should_end(const struct helper_thread *helper);
bool helper_thread_is_running(const struct helper_thread *helper);

/* Waits up to three seconds for the job to return and its thread to go. Returns false if the job
 * still runs. */
bool helper_thread_join(struct helper_thread *helper);

/* For the job: sleeps until it is woken or asked to end, or until that CLOCK_MONOTONIC time.
 * It may also return for no reason. */
#define NO_DEADLINE UINT64_MAX
void helper_thread_wait(struct helper_thread *helper, uint64_t deadline_ns);

/* For the job: its thread is never to end. */
void helper_thread_park_when_done(void);

bool helper_thread_is_self(void);

/* Whether TID is one of these threads. While one is being created its id is not known yet, and the
 * answer is yes for every TID. */
bool helper_thread_may_have_id(pid_t tid);

/* The signals that these threads block: all but SIGBUS. So they handle none of the host's, and the
 * SIGPIPE or SIGXFSZ of a failed write stays pending on them. SIGBUS has to stay open because the
 * kernel ends a process whose fault is blocked; see buffers/tail.c. */
sigset_t helper_thread_signal_mask(void);

#endif
