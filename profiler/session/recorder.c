#include "profiler/session/recorder.h"

#include "profiler/core/thread.h"
#include "profiler/log/pieces.h"
#include "profiler/log/record_list.h"
#include "profiler/options/settings.h"
#include "profiler/perf/perf_files.h"
#include "profiler/session/ending.h"
#include "profiler/session/session.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum state {
    IDLE,
    STARTING,
    RUNNING,
    STOPPING,
};

/* The process may end at any moment, in a context that cannot take the lock. So whoever stops a
 * recording first wins it by changing the state. */
static struct {
    pthread_mutex_t lock;
    _Atomic pid_t pid; /* 0 before the first start */
    _Atomic enum state state;
    _Atomic pid_t starting_thread;
    atomic_bool is_process_ending;
    bool is_set_up;
    bool has_recorded;
    char *runtime_name; /* null if nobody has given one */
    const struct adapter *adapter;
    struct session session; /* the running one, or one that has yet to be released */
} recorder = {.lock = PTHREAD_MUTEX_INITIALIZER};

/* A fork by system call runs no handler of ours, so only the process id tells. */
static bool is_forked_child(void)
{
    pid_t pid = recorder.pid;
    return pid && pid != getpid();
}

bool recorder_lock(uint64_t limit_ns, struct failure *failure)
{
    if (is_forked_child())
        return FAIL(failure,
                    "a forked child of a profiled process cannot record until it calls exec");
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + limit_ns);
    if (pthread_mutex_timedlock(&recorder.lock, &deadline) != 0)
        return FAIL(failure, "another thread is starting or ending a recording; try again later");
    return true;
}

void recorder_unlock(void)
{
    pthread_mutex_unlock(&recorder.lock);
}

bool recorder_is_running(void)
{
    return recorder.state == RUNNING;
}

const char *recorder_log_name(void)
{
    return recorder.session.output.name;
}

static void stop_if_running(struct ending ending, bool ends_with_process)
{
    if (!atomic_compare_exchange_strong(&recorder.state, &(enum state){RUNNING}, STOPPING))
        return;
    sigset_t host_mask = ending_block_signals();
    session_stop(&recorder.session, ending, ends_with_process || ending_by_signal().signal);
    recorder.state = IDLE;
    ending_let_signal_act(); /* before this thread can get the signal itself, and wait for a log */
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
}

/* Waits for nothing without a limit, as exit() may be called from anywhere. An exit, a signal and a
 * stop may come together: the later ones then wait for the first, and a signal decides the status.
 */
static void finish_log(struct ending ending, bool ends_with_process)
{
    stop_if_running(ending, ends_with_process);
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + ENDING_LIMIT_NS;
    while (recorder.state != IDLE && recorder.starting_thread != gettid() &&
           clock_ns(CLOCK_MONOTONIC) < deadline_ns) {
        clock_sleep(NS_PER_MS);
        stop_if_running(ending, ends_with_process);
    }
}

static void finish_with_process(struct ending ending)
{
    if (is_forked_child())
        return;
    int host_errno = errno;
    recorder.is_process_ending = true;
    ending_clean_up();
    finish_log(ending, true);
    tracking_stop();
    if (!ending.signal)
        perf_files_finish(true);
    ending_let_signal_act();
    errno = host_errno;
}

static void finish_at_exit(void)
{
    finish_with_process(ending_by_exit());
}

static void finish_if_signalled(void)
{
    if (ending_by_signal().signal)
        finish_with_process(ending_by_signal());
}

static void detach_after_fork(void)
{
    tracking_stop();
    if (atomic_exchange(&recorder.state, IDLE) == RUNNING)
        session_after_fork(&recorder.session);
}

static bool set_up_process(struct failure *failure)
{
    if (recorder.is_set_up)
        return true;
    recorder.pid = getpid();
    clock_init();
    if (!threads_init() || atexit(finish_at_exit) != 0 ||
        pthread_atfork(NULL, NULL, detach_after_fork) != 0)
        return FAIL(failure, "out of memory or thread-local keys; the program runs unprofiled");
    tracking_start();
    recorder.is_set_up = true;
    return true;
}

/* The methods that get hooks for their calls are chosen at launch, once and for all. */
static bool adopt_launch_callspec(struct options *options, struct failure *failure)
{
    const char *chosen = launch.callspec.text ? launch.callspec.text : "";
    if (!options->callspec.text)
        return callspec_add(&options->callspec, chosen) || FAIL(failure, "out of memory");
    if (strcmp(options->callspec.text, chosen) != 0)
        return FAIL(failure,
                    "the option 'callspec' cannot change after the launch; leave it out, or "
                    "start the program with it");
    return true;
}

static bool can_adapter_serve(struct options *options, struct failure *failure)
{
    const struct adapter *adapter = recorder.adapter;
    char names[FEATURE_NAMES_SIZE];
    if (!adapter->later_features)
        return FAIL(failure, "this process writes only the log that it was launched for; launch it "
                             "with `logprof record` to record more than once");
    unsigned servable = adapter->later_features(options) | FEATURE_CONTROL | FEATURE_PAUSED;
    options_leave_out(options, ~servable);
    if (!adapter_serves(adapter, options, failure))
        return false;
    options_spell_features(options->features & ~servable, names);
    if (*names)
        return FAIL(failure,
                    "%s cannot turn on the option '%s' while it runs; leave it out, or start the "
                    "program with `logprof record -e %s`",
                    adapter->runtime_name, names, names);
    return !(options->features & FEATURE_CALLS) || adopt_launch_callspec(options, failure);
}

/* Under `logprof record`, the first process gets the log's plain name. The list stays locked until
 * this log is on it. */
static bool start_session(struct session *session, struct failure *failure)
{
    bool is_first_process;
    int list = record_list_open(&is_first_process);
    session->is_beside = !is_first_process && !recorder.has_recorded;
    bool started = session_start(session, failure);
    if (started || !recorder.has_recorded)
        record_list_append(list, started ? &session->output : NULL);
    record_list_close(list);
    return started;
}

static void set_runtime_name(const char *name)
{
    free(recorder.runtime_name);
    recorder.runtime_name = strdup(name);
}

static bool start(const struct start_request *request, struct failure *failure)
{
    struct session *session = &recorder.session;
    if (recorder.adapter || request->runtime_name)
        set_runtime_name(recorder.adapter ? recorder.adapter->runtime_name : request->runtime_name);
    *session = (struct session){.options = *request->options,
                                .options_text = strdup(request->options_text),
                                .runtime_name = recorder.runtime_name,
                                .sink = request->sink ? request->sink : &pieces_sink,
                                .adapter = recorder.adapter,
                                .finish_if_signalled = finish_if_signalled};
    recorder.starting_thread = gettid();
    recorder.state = STARTING;
    /* An exit that has not seen this state has set its flag by now. */
    bool started = recorder.is_process_ending ? FAIL(failure, "the process is ending")
                                              : start_session(session, failure);
    recorder.state = started ? RUNNING : IDLE;
    recorder.starting_thread = 0;
    return started;
}

/* By a later start, the handlers for fatal signals are in place. They must wait for the new log
 * from the moment that it exists, and this thread must not be among those that wait. */
static bool start_amid_signals(const struct start_request *request, struct failure *failure)
{
    sigset_t host_mask = ending_block_signals();
    ending_await_log();
    bool started = start(request, failure);
    if (!started)
        ending_let_signal_act();
    pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    return started;
}

static bool make_ready(struct failure *failure)
{
    if (recorder.is_process_ending)
        return FAIL(failure, "the process is ending");
    return set_up_process(failure) && session_release(&recorder.session, failure);
}

enum start_result recorder_begin(const struct start_request *request, struct failure *failure)
{
    bool is_served = !recorder.adapter || can_adapter_serve(request->options, failure);
    if (!is_served || !make_ready(failure)) {
        options_free(request->options);
        return is_served ? START_FAILED : START_BAD_OPTIONS;
    }
    bool started =
        recorder.has_recorded ? start_amid_signals(request, failure) : start(request, failure);
    if (!started) {
        session_release(&recorder.session, &(struct failure){0});
        return START_FAILED;
    }
    recorder.has_recorded = true;
    return START_OK;
}

void recorder_end(bool is_ending)
{
    int host_errno = errno;
    finish_log((struct ending){ENDING_EXIT, 0}, is_ending);
    ending_let_signal_act();
    /* If a thread is still at work, the next start tries again. */
    if (!is_ending && !recorder.is_process_ending && recorder.state == IDLE)
        session_release(&recorder.session, &(struct failure){0});
    errno = host_errno;
}

void recorder_set_adapter(const struct adapter *adapter)
{
    const struct options *options = &recorder.session.options;
    recorder.adapter = recorder.session.adapter = adapter;
    launch.features = options->features;
    callspec_add(&launch.callspec, options->callspec.text ? options->callspec.text : "");
}

void recorder_drop_adapter(void)
{
    if (recorder.state == RUNNING && recorder.adapter && recorder.adapter->flush)
        recorder.adapter->flush();
    recorder.adapter = recorder.session.adapter = NULL;
}
