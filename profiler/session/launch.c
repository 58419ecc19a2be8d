#include "profiler/session/launch.h"

#include "format/launch/option_text.h"
#include "profiler/base/message.h"
#include "profiler/events/events.h"
#include "profiler/heap/schedule.h"
#include "profiler/log/record_list.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/control_server.h"
#include "profiler/session/ending.h"
#include "profiler/session/runtime_worker.h"

#include <stdlib.h>
#include <string.h>

/* A start or an end may wait for a stalled output, and then for its command. */
#define LOCK_LIMIT_NS (2 * ENDING_LIMIT_NS)

enum {
    EXIT_USAGE = 2
};

static unsigned users; /* guarded by the recorder's lock */

static enum start_result join(const struct adapter *adapter, const struct start_request *request,
                              bool *has_joined, struct failure *failure)
{
    if (!recorder_lock(LOCK_LIMIT_NS, failure)) {
        options_free(request->options);
        return START_FAILED;
    }
    enum start_result result = START_OK;
    *has_joined = recorder_is_running();
    if (*has_joined)
        options_free(request->options);
    else
        result = recorder_begin(request, failure);
    if (result == START_OK) {
        users++;
        if (adapter)
            recorder_set_adapter(adapter);
        if (!*has_joined)
            record_thread_start();
        if (settings.features & FEATURE_CONTROL)
            control_open();
    }
    recorder_unlock();
    return result;
}

/* On anything but START_OK, the options have been freed. */
static enum start_result parse(const struct adapter *adapter, const char *text,
                               struct options *options, struct failure *failure)
{
    enum start_result result = START_BAD_OPTIONS;
    if (!options_parse(options, text))
        (void)FAIL(failure, "%s", options->error);
    else if (!adapter || adapter_serves(adapter, options, failure))
        result = options->help ? START_HELP : START_OK;
    if (result != START_OK)
        options_free(options);
    return result;
}

static enum start_result parse_and_join(const struct adapter *adapter, const char *runtime_name,
                                        const char *options_text, struct failure *failure)
{
    char *text = strdup(options_text);
    if (!text) {
        (void)FAIL(failure, "out of memory; the program runs unprofiled");
        return START_FAILED;
    }
    option_text_unwrap(text);
    struct options options;
    bool has_joined;
    enum start_result result = parse(adapter, text, &options, failure);
    if (result == START_OK)
        result = join(adapter, &(struct start_request){runtime_name, text, &options, NULL},
                      &has_joined, failure);
    else
        record_list_note_refusal();
    free(text);
    return result;
}

enum start_result launch_join(const char *runtime_name, const char *options_text,
                              struct failure *failure)
{
    return parse_and_join(NULL, runtime_name, options_text, failure);
}

void launch_report(enum start_result result, const struct failure *failure)
{
    if (result == START_HELP)
        options_print_help(stdout);
    else if (result != START_OK && failure->text[0])
        message("%s", failure->text);
}

bool launch_runtime(const struct adapter *adapter, const char *options_text)
{
    struct failure failure = {0};
    enum start_result result =
        parse_and_join(adapter, adapter->runtime_name, options_text, &failure);
    launch_report(result, &failure);
    if (result == START_BAD_OPTIONS || result == START_HELP)
        exit(result == START_HELP ? EXIT_SUCCESS : EXIT_USAGE);
    return result == START_OK;
}

bool launch_runtime_as_requested(const struct adapter *adapter, const struct start_request *request,
                                 bool *has_joined)
{
    struct failure failure = {0};
    enum start_result result = join(adapter, request, has_joined, &failure);
    launch_report(result, &failure);
    return result == START_OK;
}

/* After a runtime has shut down, its process ends too. Nothing is then freed, to save the time. */
static void leave(bool is_runtime)
{
    if (!recorder_lock(LOCK_LIMIT_NS, &(struct failure){0}))
        return;
    if (is_runtime)
        recorder_drop_adapter();
    if (users > 0 && --users == 0) {
        control_remove_name();
        recorder_end(is_runtime);
        if (!is_runtime)
            control_close();
    }
    recorder_unlock();
}

void launch_leave(void)
{
    leave(false);
}

void runtime_has_shut_down(void)
{
    leave(true);
}

void runtime_has_started(const struct runtime *runtime)
{
    sampler_use_runtime(runtime);
    runtime_worker_use_runtime(runtime);
}

void runtime_is_shutting_down(const struct runtime *runtime)
{
    runtime_worker_leave_runtime(runtime);
    if (runtime->collects_at_shutdown && is_recording(FEATURE_HEAPSHOT_ON_SHUTDOWN))
        schedule_request();
    if (runtime->collects_at_shutdown && schedule_is_pending())
        runtime->collect();
    schedule_close();
    if (runtime->report_counters && is_recording(FEATURE_COUNTER))
        runtime->report_counters(false);
    sampler_leave_runtime();
}
