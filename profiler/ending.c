#include "profiler/ending.h"

#include "profiler/default_actions.h"
#include "profiler/housekeeper.h"
#include "profiler/sampling/capture.h"
#include "profiler/signal_chain.h"
#include "profiler/thread.h"

#include <unistd.h>

#define STANDSTILL_NS (500 * NS_PER_MS)
#define RETRY_NS (50 * NS_PER_MS)
#define STOP_LIMIT_NS (200 * NS_PER_MS)

static struct {
    struct ending_runtime runtime;
    atomic_int signal;
    _Atomic uint64_t deadline_ns;
    atomic_bool is_stopping_threads;
    atomic_bool has_retry_timer;
    atomic_bool is_finished;
    atomic_uint waiting_threads;
} ending;

/* The signal comes again and again from now on, so the deadline holds wherever a thread is stuck.
 */
static bool start_retries(int number)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = number};
    struct itimerspec times = {clock_timespec(RETRY_NS), clock_timespec(RETRY_NS)};
    timer_t timer;
    if (!ending.has_retry_timer && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
        ending.has_retry_timer = timer_settime(timer, 0, &times, NULL) == 0;
    return ending.has_retry_timer;
}

/* Returns false if the thread should run on for a moment instead: when nothing moves, it may have
 * been interrupted with a lock that the last samples need. After abort() there is nothing to go
 * back to. */
static bool await_log(int number)
{
    uint64_t consumed = capture_consumed();
    uint64_t moved_ns = clock_ns(CLOCK_MONOTONIC);
    for (uint64_t now = moved_ns; !ending.is_finished && now < ending.deadline_ns;
         now = clock_ns(CLOCK_MONOTONIC)) {
        if (capture_consumed() != consumed) {
            consumed = capture_consumed();
            moved_ns = now;
        }
        if (now > moved_ns + STANDSTILL_NS && !ending.is_stopping_threads && number != SIGABRT &&
            start_retries(number))
            return false;
        clock_sleep(ending.is_stopping_threads ? RETRY_NS : NS_PER_MS);
    }
    return true;
}

/* A core dump has to show the thread that aborted, so that one raises the signal again itself. */
static void on_fatal_signal(int number)
{
    bool is_exception = number == SIGABRT && ending.runtime.has_unhandled_exception();
    if (number == SIGABRT && !is_exception && !ending.is_stopping_threads) {
        signal_take_default_action(number);
        return;
    }
    atomic_compare_exchange_strong(&ending.deadline_ns, &(uint64_t){0},
                                   clock_ns(CLOCK_MONOTONIC) + ENDING_LIMIT_NS);
    atomic_compare_exchange_strong(&ending.signal, &(int){0}, number);
    housekeeper_wake();
    ending.waiting_threads++;
    bool is_due = await_log(ending.signal);
    ending.waiting_threads--;
    while (is_due && ending.signal == SIGABRT && !is_exception)
        pause();
    if (is_due)
        signal_take_default_action(ending.signal);
}

void ending_watch(struct ending_runtime runtime)
{
    sigset_t signals;
    sigemptyset(&signals);
    if (runtime.aborts)
        sigaddset(&signals, SIGABRT);
    /* The first process of a container does not get these unless it has a handler. */
    if (getpid() != 1) {
        sigaddset(&signals, SIGHUP);
        sigaddset(&signals, SIGINT);
        sigaddset(&signals, SIGTERM);
    }
    ending.runtime = runtime;
    if (housekeeper_is_running())
        default_actions_take_over(&signals, on_fatal_signal, runtime.code);
}

struct ending ending_by_exit(void)
{
    bool is_exception = ending.runtime.has_unhandled_exception && !ending.runtime.aborts &&
                        ending.runtime.has_unhandled_exception();
    return (struct ending){is_exception ? ENDING_EXCEPTION : ENDING_EXIT, 0};
}

struct ending ending_by_signal(void)
{
    int number = ending.signal;
    return (struct ending){number == SIGABRT ? ENDING_EXCEPTION
                           : number          ? ENDING_SIGNAL
                                             : ENDING_UNKNOWN,
                           number};
}

/* Each gets the signal, and waits in the handler. One that blocks the signal runs on. */
void ending_stop_threads(void)
{
    if (!ending.signal || !epoch_lock())
        return;
    ending.is_stopping_threads = true;
    unsigned signalled = 0;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        if (!thread->unlisted && thread->tid != gettid())
            signalled += tgkill(getpid(), thread->tid, ending.signal) == 0;
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + STOP_LIMIT_NS;
    while (ending.waiting_threads < signalled && clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(NS_PER_MS / 10);
    epoch_unlock();
}

void ending_let_signal_act(void)
{
    ending.is_finished = true;
    while (ending.signal == SIGABRT)
        pause();
    if (ending.signal)
        signal_take_default_action(ending.signal);
}
