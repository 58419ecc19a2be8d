#include "profiler/session/session.h"

#include "profiler/events/call_clock.h"
#include "profiler/events/events.h"
#include "profiler/events/operation_rows.h"
#include "profiler/heap/schedule.h"
#include "profiler/log/destination.h"
#include "profiler/log/earlier_logs.h"
#include "profiler/log/writer.h"
#include "profiler/options/settings.h"
#include "profiler/perf/perf_files.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/cpu_pressure.h"
#include "profiler/session/description.h"
#include "profiler/session/ending.h"
#include "profiler/session/housekeeper.h"
#include "profiler/session/rotation.h"
#include "profiler/session/runtime_worker.h"
#include "profiler/session/switches.h"

#include <stdlib.h>
#include <string.h>

static bool apply_settings(struct session *session, struct failure *failure UNUSED)
{
    settings_apply(&session->options);
    return true;
}

static bool open_output(struct session *session, struct failure *failure)
{
    const struct options *options = &session->options;
    struct destination destination = {options->output, session->sink->kind, options_rotate(options),
                                      session->is_beside};
    return destination_open(&session->output, &destination, failure);
}

static bool release_output(struct session *session)
{
    free(session->output.name);
    free(session->output.path);
    earlier_log_forget();
    return true;
}

static bool start_writer(struct session *session, struct failure *failure)
{
    return writer_start(session->sink, &session->output, &session->options,
                        (struct writer_hooks){epochs_stop, housekeeper_wake}, failure);
}

static void stop_writer(struct session *session)
{
    writer_finish(session->ending);
}

static bool release_writer(struct session *session UNUSED)
{
    return writer_release();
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

static void tell_of_left_out(const struct options *options)
{
    char names[FEATURE_NAMES_SIZE];
    char text[FEATURE_NAMES_SIZE + 128];
    options_spell_features(options->left_out, names);
    snprintf(text, sizeof text,
             "service leaves out %s, which this runtime cannot serve, or can only from the "
             "program's launch with `logprof record -e service`",
             names);
    if (*names)
        record_notice(text);
}

/* Other threads may report from the moment that there is an epoch, but they need its lock for their
 * first event. So the description of the process comes first in the log. */
static bool start_events(struct session *session, struct failure *failure)
{
    description_set(session->runtime_name, session->options_text, &session->options);
    schedule_begin_recording();
    if (!epochs_start_locked())
        return FAIL(failure, "out of memory; the program runs unprofiled");
    rotation_start();
    description_write();
    restate_images();
    restate_domains();
    epoch_unlock();
    tell_of_earlier_log();
    tell_of_left_out(&session->options);
    switches_init(session->options.stopped_at_first);
    return true;
}

static void stop_events(struct session *session)
{
    if (session->ends_with_process)
        ending_stop_threads();
    else
        schedule_end_recording();
    epochs_stop_after_holder();
    active_features = 0;
}

static bool release_events(struct session *session UNUSED)
{
    epochs_release();
    rotation_release();
    return true;
}

static bool start_operations(struct session *session, struct failure *failure UNUSED)
{
    if (session->adapter && (session->options.features & FEATURE_REQUESTS))
        record_notice("requests that began before this log are not in it");
    return true;
}

static void stop_operations(struct session *session UNUSED)
{
    operations_finish_recording();
}

static bool start_perf_files(struct session *session, struct failure *failure UNUSED)
{
    perf_files_open(&session->options);
    return true;
}

static void stop_perf_files(struct session *session)
{
    perf_files_finish(session->ends_with_process);
}

static bool start_sampler(struct session *session UNUSED, struct failure *failure UNUSED)
{
    sampler_start();
    return true;
}

static void stop_sampler(struct session *session UNUSED)
{
    sampler_stop();
}

static bool release_sampler(struct session *session UNUSED)
{
    return sampler_release();
}

static bool start_call_clock(struct session *session, struct failure *failure UNUSED)
{
    call_clock_start(&session->options);
    return true;
}

static void stop_call_clock(struct session *session UNUSED)
{
    call_clock_stop();
}

static bool release_call_clock(struct session *session UNUSED)
{
    return call_clock_release();
}

static bool start_runtime_worker(struct session *session UNUSED, struct failure *failure UNUSED)
{
    runtime_worker_start();
    return true;
}

static void stop_runtime_worker(struct session *session)
{
    runtime_worker_stop();
    if (!is_recording(FEATURE_HEAPSHOT_ON_SHUTDOWN))
        return;
    if (session->ending.signal)
        record_notice("there is no heap shot of the end, as the runtime did not shut down");
    else if (!session->ends_with_process && schedule_is_open())
        record_notice("there is no heap shot of the end, as the program outlasted this recording");
}

static bool release_runtime_worker(struct session *session UNUSED)
{
    return runtime_worker_release();
}

static bool start_cpu_pressure(struct session *session UNUSED, struct failure *failure UNUSED)
{
    cpu_pressure_start();
    return true;
}

static void stop_cpu_pressure(struct session *session UNUSED)
{
    cpu_pressure_stop();
}

static bool start_housekeeper(struct session *session, struct failure *failure UNUSED)
{
    if (housekeeper_start(session->finish_if_signalled)) {
        ending_await_log();
    } else {
        record_notice("a thread could not be started, so the log is neither rotated nor resumed");
        ending_let_signal_act();
    }
    return true;
}

static void stop_housekeeper(struct session *session UNUSED)
{
    housekeeper_stop();
}

static bool release_housekeeper(struct session *session UNUSED)
{
    return housekeeper_release();
}

static bool resume_adapter(struct session *session, struct failure *failure UNUSED)
{
    if (!session->adapter)
        return true;
    session->adapter->resume();
    if (session->options.features & FEATURE_MONITOR)
        record_notice(session->options.features & FEATURE_WALL_SAMPLE
                          ? "waits for locks that began before this log are not in it; its wall "
                            "samples show where such threads are blocked"
                          : "waits for locks that began before this log are not in it; the option "
                            "sample-real shows where such threads are blocked");
    return true;
}

static void flush_adapter(struct session *session)
{
    if (session->adapter && session->adapter->flush)
        session->adapter->flush();
}

/* This calls the runtime, which session_stop() must not. */
static bool suspend_adapter(struct session *session)
{
    if (session->adapter && session->adapter->suspend)
        session->adapter->suspend();
    return true;
}

/* They start from the top down, and are stopped and released from the bottom up. A part whose start
 * has failed is released but not stopped. Any function but `start` may be null. */
static const struct part {
    const char *name; /* as in "the last recording's ... is still at work" */
    bool (*start)(struct session *session, struct failure *failure);
    void (*stop)(struct session *session);
    bool (*release)(struct session *session);
    void (*after_fork)(void);
} parts[] = {
    {"settings", apply_settings, NULL, NULL, NULL},
    {"output", open_output, NULL, release_output, NULL},
    {"writer", start_writer, stop_writer, release_writer, writer_abandon},
    {"events", start_events, stop_events, release_events, NULL},
    {"adapter", resume_adapter, flush_adapter, suspend_adapter, NULL},
    {"requests", start_operations, stop_operations, NULL, NULL},
    {"files for perf", start_perf_files, stop_perf_files, NULL, NULL},
    {"sampler", start_sampler, stop_sampler, release_sampler, NULL},
    {"call clock", start_call_clock, stop_call_clock, release_call_clock, NULL},
    {"heap shot", start_runtime_worker, stop_runtime_worker, release_runtime_worker, NULL},
    {"CPU pressure", start_cpu_pressure, stop_cpu_pressure, NULL, NULL},
    {"rotation", start_housekeeper, stop_housekeeper, release_housekeeper, NULL},
};

static void stop_parts(struct session *session, size_t count)
{
    while (count-- > 0)
        if (parts[count].stop)
            parts[count].stop(session);
}

bool session_start(struct session *session, struct failure *failure)
{
    for (size_t i = 0; i < ARRAY_LENGTH(parts); i++) {
        session->started_parts = i + 1;
        if (!parts[i].start(session, failure)) {
            stop_parts(session, i);
            return false;
        }
    }
    return true;
}

void session_stop(struct session *session, struct ending ending, bool ends_with_process)
{
    session->ending = ending;
    session->ends_with_process = ends_with_process;
    stop_parts(session, ARRAY_LENGTH(parts));
}

bool session_release(struct session *session, struct failure *failure)
{
    for (; session->started_parts > 0; session->started_parts--) {
        const struct part *part = &parts[session->started_parts - 1];
        if (part->release && !part->release(session))
            return FAIL(failure, "the last recording's %s is still at work; try again later",
                        part->name);
    }
    options_free(&session->options);
    free(session->options_text);
    *session = (struct session){0};
    return true;
}

void session_after_fork(const struct session *session)
{
    for (size_t i = 0; i < session->started_parts; i++)
        if (parts[i].after_fork)
            parts[i].after_fork();
}
