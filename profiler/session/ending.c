#include "profiler/session/ending.h"

#include "profiler/base/helper_thread.h"
#include "profiler/base/signal_chain.h"
#include "profiler/core/thread_registry.h"
#include "profiler/sampling/capture.h"
#include "profiler/session/default_actions.h"
#include "profiler/session/housekeeper.h"

#include <limits.h>
#include <linux/futex.h>
#include <sys/syscall.h>
#include <unistd.h>

#define STANDSTILL_NS (200 * NS_PER_MS)
#define RELEASE_NS (10 * NS_PER_MS)
#define RETRY_NS (20 * NS_PER_MS)
#define STOP_LIMIT_NS (200 * NS_PER_MS)

static struct {
    struct ending_runtime runtime;
    atomic_int signal;
    _Atomic uint64_t deadline_ns;
    atomic_int has_leader; /* the first thread in the handler; the others sleep on this word */
    _Atomic uint64_t released_until_ns;
    atomic_bool is_stopping_threads;
    atomic_bool has_retry_timer;
    atomic_bool awaits_log; /* if not, a signal acts at once */
    _Atomic(void (*)(void)) clean_up;
    atomic_uint waiting_threads;
} ending;

/* Each then waits in the handler, unless it blocks the signal. Needs the epoch's lock. */
static unsigned signal_other_threads(void)
{
    unsigned signalled = 0;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->kind == THREAD_OF_PROGRAM && thread->tid != gettid())
            signalled += tgkill(getpid(), thread->tid, ending.signal) == 0;
    return signalled;
}

/* The signal keeps coming from now on, so the deadline holds wherever a thread is stuck. */
static bool start_retries(void)
{
    struct sigevent event = {.sigev_notify = SIGEV_SIGNAL, .sigev_signo = ending.signal};
    struct itimerspec times = {clock_timespec(RETRY_NS), clock_timespec(RETRY_NS)};
    timer_t timer;
    if (!ending.has_retry_timer && timer_create(CLOCK_MONOTONIC, &event, &timer) == 0)
        ending.has_retry_timer = timer_settime(timer, 0, &times, NULL) == 0;
    return ending.has_retry_timer;
}

static bool is_due(void)
{
    return !ending.awaits_log || clock_ns(CLOCK_MONOTONIC) >= ending.deadline_ns;
}

/* Unprofiled, the program would be dead by now, so none of its threads may go on. But when nothing
 * moves, one of them may hold a lock that the last samples need, and all run for a moment. */
static void lead(void)
{
    uint64_t consumed = capture_consumed();
    uint64_t moved_ns = clock_ns(CLOCK_MONOTONIC);
    for (bool has_signalled = false; !is_due(); clock_sleep(NS_PER_MS)) {
        if (!has_signalled && epoch_try_lock()) {
            has_signalled = true;
            signal_other_threads();
            epoch_unlock();
        }
        housekeeper_wake();
        uint64_t now = clock_ns(CLOCK_MONOTONIC);
        if (capture_consumed() != consumed) {
            consumed = capture_consumed();
            moved_ns = now;
        }
        if (now > moved_ns + STANDSTILL_NS && !ending.is_stopping_threads && start_retries()) {
            ending.released_until_ns = now + RELEASE_NS;
            ending.has_leader = false;
            syscall(SYS_futex, &ending.has_leader, FUTEX_WAKE_PRIVATE, INT_MAX);
            return;
        }
    }
    signal_take_default_action(ending.signal);
}

static void wait_for_signal_to_act(void)
{
    if (!ending.is_stopping_threads && clock_ns(CLOCK_MONOTONIC) < ending.released_until_ns)
        return;
    if (!atomic_exchange(&ending.has_leader, true))
        lead();
    else
        while (ending.has_leader)
            syscall(SYS_futex, &ending.has_leader, FUTEX_WAIT_PRIVATE, true, NULL);
}

/* A core dump has to show the thread that aborted, so that one raises the signal again itself. */
static void wait_after_abort(bool has_aborted)
{
    housekeeper_wake();
    if (!has_aborted)
        for (;;)
            pause();
    while (!is_due())
        clock_sleep(NS_PER_MS);
    signal_take_default_action(SIGABRT);
}

/* A collector stops threads by a signal. If it stopped the leader and then came to wait here
 * itself, nobody would end the process. The mask is restored when the handler returns. */
static void refuse_suspension(void)
{
    sigset_t blocked = helper_thread_signal_mask();
    pthread_sigmask(SIG_BLOCK, &blocked, NULL);
}

static void on_fatal_signal(int number)
{
    bool is_exception = number == SIGABRT && ending.runtime.has_unhandled_exception();
    if (number == SIGABRT && !is_exception && !ending.is_stopping_threads) {
        signal_take_default_action(number);
        return;
    }
    refuse_suspension();
    ending_clean_up();
    atomic_compare_exchange_strong(&ending.deadline_ns, &(uint64_t){0},
                                   clock_ns(CLOCK_MONOTONIC) + ENDING_LIMIT_NS);
    atomic_compare_exchange_strong(&ending.signal, &(int){0}, number);
    ending.waiting_threads++;
    if (ending.signal == SIGABRT)
        wait_after_abort(is_exception);
    else
        wait_for_signal_to_act();
    while (is_exception && !is_due()) /* after abort() there is nothing to go back to */
        wait_for_signal_to_act();
    ending.waiting_threads--;
}

static sigset_t requests_to_end(void)
{
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGHUP);
    sigaddset(&signals, SIGINT);
    sigaddset(&signals, SIGTERM);
    return signals;
}

void ending_watch(struct ending_runtime runtime)
{
    sigset_t signals = requests_to_end();
    if (getpid() == 1) /* the first process of a container gets only what it has a handler for */
        sigemptyset(&signals);
    if (runtime.aborts)
        sigaddset(&signals, SIGABRT);
    ending.runtime = runtime;
    default_actions_take_over(&signals, on_fatal_signal, runtime.code);
}

void ending_await_log(void)
{
    ending.awaits_log = true;
}

void ending_set_clean_up(void (*clean_up)(void))
{
    ending.clean_up = clean_up;
}

void ending_clean_up(void)
{
    void (*clean_up)(void) = ending.clean_up;
    if (clean_up)
        clean_up();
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

sigset_t ending_block_signals(void)
{
    sigset_t signals = requests_to_end();
    sigset_t before;
    pthread_sigmask(SIG_BLOCK, &signals, &before);
    return before;
}

void ending_stop_threads(void)
{
    if (!ending.signal || !epoch_lock())
        return;
    ending.is_stopping_threads = true;
    unsigned signalled = signal_other_threads();
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + STOP_LIMIT_NS;
    while (ending.waiting_threads < signalled && clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(NS_PER_MS / 10);
    epoch_unlock();
}

void ending_let_signal_act(void)
{
    ending.awaits_log = false;
    while (ending.signal == SIGABRT)
        pause();
    if (ending.signal)
        signal_take_default_action(ending.signal);
}
