#include "profiler/base/helper_thread.h"

#include "profiler/base/attributes.h"
#include "profiler/base/clock.h"

#include <errno.h>
#include <pthread.h>
#include <unistd.h>

#define JOIN_LIMIT_NS (3 * NS_PER_SECOND)
#define JOIN_NAP_NS (NS_PER_MS / 20)
#define LONGEST_WAIT_NS (3600 * NS_PER_SECOND) /* so that a deadline fits any time_t */

static struct {
    _Atomic(struct helper_thread *) all; /* every job that was ever started */
    atomic_uint without_id;              /* threads that have yet to store theirs */
} helpers;

static FAST_THREAD_LOCAL struct helper_thread *own_job;

sigset_t helper_thread_signal_mask(void)
{
    sigset_t mask;
    sigfillset(&mask);
    sigdelset(&mask, SIGBUS);
    return mask;
}

static void *run_job(void *job)
{
    struct helper_thread *helper = job;
    own_job = helper;
    helper->tid = gettid();
    helpers.without_id--;
    pthread_setname_np(pthread_self(), helper->name);
    for (;;) {
        helper->run();
        bool parks = helper->parks;
        helper->is_running = false;
        if (!parks)
            return NULL;
        while (sem_wait(&helper->unpark) != 0)
            continue;
    }
}

static void initialize(struct helper_thread *helper)
{
    sem_init(&helper->wake, 0, 0);
    sem_init(&helper->unpark, 0, 0);
    helper->next = helpers.all;
    while (!atomic_compare_exchange_weak(&helpers.all, &helper->next, helper))
        continue;
    helper->is_initialized = true;
}

static int create_thread(struct helper_thread *helper)
{
    sigset_t blocked = helper_thread_signal_mask();
    sigset_t previous;
    pthread_t thread;
    helpers.without_id++;
    pthread_sigmask(SIG_SETMASK, &blocked, &previous);
    int error = pthread_create(&thread, NULL, run_job, helper);
    pthread_sigmask(SIG_SETMASK, &previous, NULL);
    if (error)
        helpers.without_id--;
    else
        pthread_detach(thread);
    return error;
}

int helper_thread_start(struct helper_thread *helper)
{
    if (helper->is_running)
        return EBUSY;
    if (!helper->is_initialized)
        initialize(helper);
    helper->should_end = false;
    helper->is_running = true;
    if (helper->parks) {
        sem_post(&helper->unpark);
        return 0;
    }
    int error = create_thread(helper);
    if (error)
        helper->is_running = false;
    return error;
}

void helper_thread_wake(struct helper_thread *helper)
{
    if (helper->is_running)
        sem_post(&helper->wake);
}

void helper_thread_ask_to_end(struct helper_thread *helper)
{
    helper->should_end = true;
    helper_thread_wake(helper);
}

bool helper_thread_should_end(const struct helper_thread *helper)
{
    return helper->should_end;
}

bool helper_thread_is_running(const struct helper_thread *helper)
{
    return helper->is_running;
}

/* The threads are detached, so that those which are running at exit need no cleaning up. */
static bool is_still_ending(const struct helper_thread *helper)
{
    pid_t tid = helper->tid;
    return tid && !helper->parks && tgkill(getpid(), tid, 0) == 0;
}

bool helper_thread_join(struct helper_thread *helper)
{
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + JOIN_LIMIT_NS;
    while ((helper->is_running || is_still_ending(helper)) &&
           clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(JOIN_NAP_NS);
    if (helper->is_running)
        return false;
    if (!helper->parks)
        helper->tid = 0;
    return true;
}

void helper_thread_wait(struct helper_thread *helper, uint64_t deadline_ns)
{
    uint64_t limit_ns = clock_ns(CLOCK_MONOTONIC) + LONGEST_WAIT_NS;
    if (!helper->should_end)
        clock_wait(&helper->wake, deadline_ns < limit_ns ? deadline_ns : limit_ns);
}

void helper_thread_park_when_done(void)
{
    own_job->parks = true;
}

bool helper_thread_is_self(void)
{
    return own_job != NULL;
}

bool helper_thread_may_have_id(pid_t tid)
{
    if (helpers.without_id > 0)
        return true;
    for (const struct helper_thread *helper = helpers.all; helper; helper = helper->next)
        if (helper->tid == tid)
            return true;
    return false;
}
