#include "profiler/session/recorder.h"

#include "format/launch/option_text.h"
#include "profiler/base/message.h"
#include "profiler/core/thread.h"
#include "profiler/events/call_clock.h"
#include "profiler/events/events.h"
#include "profiler/heap/collection.h"
#include "profiler/log/destination.h"
#include "profiler/log/earlier_logs.h"
#include "profiler/log/record_list.h"
#include "profiler/log/writer.h"
#include "profiler/options/settings.h"
#include "profiler/perf/perf_files.h"
#include "profiler/sampling/sampler.h"
#include "profiler/sampling/timers.h"
#include "profiler/session/control_server.h"
#include "profiler/session/ending.h"
#include "profiler/session/housekeeper.h"
#include "profiler/session/rotation.h"
#include "profiler/session/runtime_worker.h"
#include "profiler/session/switches.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Nothing is freed at the end: the runtime's threads may go on raising events until exit. */
static struct {
    pthread_mutex_t start_lock;
    bool tried;
    pid_t pid; /* a fork by system call runs no handler of ours, but its exit() does */
    atomic_bool running;
    atomic_bool finished;
    atomic_uint users;
    struct output output;
} recorder = {.start_lock = PTHREAD_MUTEX_INITIALIZER, .finished = true};

static void close_log(struct ending ending)
{
    control_close();
    agent_finish();
    if (ending.signal && is_recording(FEATURE_LAST_SHOT))
        record_notice("there is no heap shot of the end, as the runtime did not shut down");
    sampler_finish();
    perf_files_close();
    ending_stop_threads();
    epochs_stop_after_holder();
    writer_finish(ending);
}

/* Waits for nothing without a limit, as exit() may be called from anywhere. An exit and a signal
 * may come together: the second then waits for the first, and the signal decides the status. */
static void finish(struct ending ending)
{
    if (getpid() != recorder.pid)
        return;
    int host_errno = errno;
    if (atomic_exchange(&recorder.running, false)) {
        sigset_t host_mask = ending_block_signals();
        close_log(ending);
        recorder.finished = true;
        housekeeper_wake();
        pthread_sigmask(SIG_SETMASK, &host_mask, NULL);
    }
    uint64_t deadline_ns = clock_ns(CLOCK_MONOTONIC) + ENDING_LIMIT_NS;
    while (!recorder.finished && clock_ns(CLOCK_MONOTONIC) < deadline_ns)
        clock_sleep(NS_PER_MS);
    ending_let_signal_act();
    errno = host_errno;
}

static void finish_at_exit(void)
{
    finish(ending_by_exit());
}

static bool do_chores(void)
{
    if (ending_by_signal().signal)
        finish(ending_by_signal());
    if (recorder.running)
        rotation_tend();
    return !recorder.finished;
}

/* The child has the parent's buffers and descriptor, but no writer. */
static void detach_after_fork(void)
{
    timers_abandon();
    if (!atomic_exchange(&recorder.running, false))
        return;
    epochs_stop();
    pool_close();
    writer_abandon();
    control_abandon();
}

static void tell_of_earlier_log(void)
{
    char text[512];
    if (!earlier_log_new_name())
        return;
    snprintf(text, sizeof text, "the run before did not end cleanly; its log was kept as %s",
             basename(earlier_log_new_name()));
    record_notice(text);
}

static bool start_recording(const char *runtime_name, const char *options_text)
{
    clock_init();
    recorder.pid = getpid();
    if (!threads_init() || !epochs_start() || atexit(finish_at_exit) != 0 ||
        pthread_atfork(NULL, NULL, detach_after_fork) != 0) {
        message("out of memory or thread-local keys; the program runs unprofiled");
        return false;
    }
    if (!writer_start(&recorder.output, options_text,
                      (struct writer_hooks){epochs_stop, housekeeper_wake}))
        return false;
    rotation_init();
    recorder.finished = false;
    atomic_store(&recorder.running, true);
    record_process(runtime_name, options_text);
    tell_of_earlier_log();
    switches_init();
    perf_files_open();
    sampler_start();
    call_clock_start();
    record_thread_start();
    collections_init();
    agent_start();
    housekeeper_start(do_chores);
    if (!housekeeper_is_running())
        record_notice("a thread could not be started, so the log is neither rotated nor resumed");
    control_open(&recorder.output);
    return true;
}

static bool start_first(const char *runtime_name, const char *options_text)
{
    bool first;
    int list = record_list_open(&first);
    bool started = destination_open(&recorder.output, settings.output, !first);
    if (started && !start_recording(runtime_name, options_text)) {
        epochs_stop();
        output_close(&recorder.output);
        started = false;
    }
    record_list_append_and_close(list, started ? &recorder.output : NULL);
    return started;
}

static enum start_result refuse(const struct options *options, bool parsed)
{
    bool first;
    record_list_append_and_close(record_list_open(&first), NULL);
    if (!parsed) {
        message("%s", options->error);
        return START_BAD_OPTIONS;
    }
    options_print_help(stdout);
    return START_HELP;
}

static bool is_served(struct options *options, unsigned unserved, const char *runtime_name)
{
    char names[FEATURE_NAMES_SIZE];
    options_spell_features(options->features & unserved, names);
    if (*names)
        snprintf(options->error, sizeof options->error,
                 "%s cannot serve the option '%s'; leave it out", runtime_name, names);
    return !*names;
}

enum start_result recorder_start(const char *runtime_name, const char *options_text)
{
    return recorder_start_without(0, runtime_name, options_text);
}

enum start_result recorder_start_without(unsigned unserved, const char *runtime_name,
                                         const char *options_text)
{
    char *text = strdup(options_text);
    if (!text) {
        message("out of memory; the program runs unprofiled");
        return START_FAILED;
    }
    option_text_unwrap(text);
    struct options options;
    bool parsed = options_parse(&options, text) && is_served(&options, unserved, runtime_name);
    bool is_refused = !parsed || options.help;
    enum start_result result =
        is_refused ? refuse(&options, parsed) : recorder_start_with(runtime_name, text, &options);
    if (is_refused)
        options_free(&options);
    free(text);
    return result;
}

enum start_result recorder_start_with(const char *runtime_name, const char *options_text,
                                      struct options *options)
{
    pthread_mutex_lock(&recorder.start_lock);
    if (!recorder.tried) {
        recorder.tried = true;
        settings = *options;
        start_first(runtime_name, options_text);
    } else {
        options_free(options);
        if (!atomic_load(&recorder.running))
            message("this process's log is closed or could not be opened; it cannot start another");
    }
    bool running = atomic_load(&recorder.running);
    atomic_fetch_add(&recorder.users, running);
    pthread_mutex_unlock(&recorder.start_lock);
    return running ? START_OK : START_FAILED;
}

void recorder_exit_if_refused(enum start_result result)
{
    enum {
        EXIT_USAGE = 2
    };
    if (result == START_BAD_OPTIONS || result == START_HELP)
        exit(result == START_HELP ? EXIT_SUCCESS : EXIT_USAGE);
}

void recorder_stop(void)
{
    unsigned users = atomic_load(&recorder.users);
    while (users > 0 && !atomic_compare_exchange_weak(&recorder.users, &users, users - 1))
        continue;
    if (users == 1)
        finish((struct ending){ENDING_EXIT, 0});
}
