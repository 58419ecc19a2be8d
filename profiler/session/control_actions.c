#include "profiler/session/control_actions.h"

#include "profiler/base/ascii.h"
#include "profiler/core/epoch.h"
#include "profiler/heap/schedule.h"
#include "profiler/log/pieces.h"
#include "profiler/log/writer.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/recorder.h"
#include "profiler/session/runtime_worker.h"
#include "profiler/session/switches.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS " ,\t\r"
#define ANSWER(action, outcome, format, ...) \
    snprintf((action)->answer, sizeof(action)->answer, "%c" format "\n", outcome, __VA_ARGS__)

/* Each has the recorder's lock, and REST is what follows its name in the request. */
typedef void action_function(struct action *action, char *rest);

static const char *spell(unsigned features, char names[FEATURE_NAMES_SIZE])
{
    options_spell_features(features & EVENT_FEATURES, names);
    return *names ? names : "nothing";
}

static void tell_status(struct action *action, char *rest UNUSED)
{
    char active[FEATURE_NAMES_SIZE];
    char stopped[FEATURE_NAMES_SIZE];
    if (!recorder_is_running()) {
        ANSWER(action, CONTROL_DONE, "pid: %d\nlog: none, as its recording has ended",
               (int)getpid());
        return;
    }
    bool can_write = epochs_running() && !pieces_have_failed();
    ANSWER(action, CONTROL_DONE,
           "pid: %d\nlog: %.1024s\nrecording: %s\nstopped: %s\nheap shots: %" PRIu32
           "\nlost events: %" PRIu64,
           (int)getpid(), recorder_log_name(),
           can_write ? spell(active_features, active) : "nothing, as the log cannot be written",
           spell(switches_stopped(), stopped), schedule_shots_taken(), pool_lost_events());
}

/* No name at all stands for every event. */
static void switch_events(struct action *action, void (*set)(unsigned), char *names)
{
    unsigned chosen = settings.features & EVENT_FEATURES;
    unsigned features = 0;
    char list[FEATURE_NAMES_SIZE];
    for (const char *name; (name = strtok_r(NULL, SEPARATORS, &names));) {
        unsigned feature = ascii_equal(name, "all") ? chosen : options_feature_named(name) & chosen;
        if (!feature) {
            ANSWER(action, CONTROL_MISTAKE,
                   "'%.256s' is not among the events chosen for this log: %s", name,
                   spell(chosen, list));
            return;
        }
        features |= feature;
    }
    set(features ? features : chosen);
    ANSWER(action, CONTROL_DONE, "recording: %s", spell(active_features, list));
}

static void start_events(struct action *action, char *names)
{
    switch_events(action, switches_start, names);
}

static void stop_events(struct action *action, char *names)
{
    switch_events(action, switches_stop, names);
}

static void request_flush(struct action *action)
{
    sampler_catch_up();
    action->flush_ticket = writer_request_flush();
}

static void flush(struct action *action, char *rest UNUSED)
{
    ANSWER(action, CONTROL_DONE, "%.1024s is up to date", recorder_log_name());
    request_flush(action);
}

static void take_heap_shot(struct action *action, char *rest UNUSED)
{
    ANSWER(action, CONTROL_DONE, "the heap shot is in %.1024s", recorder_log_name());
    action->lost_before = pool_lost_events();
    action->shot_ticket = schedule_request();
    runtime_worker_wake();
}

static void end_recording(struct action *action, char *rest UNUSED)
{
    char name[1024];
    snprintf(name, sizeof name, "%s", recorder_log_name());
    recorder_end(false);
    if (writer_is_running())
        ANSWER(action, CONTROL_FAILED, "%s takes no data, so the log still lacks its end", name);
    else
        ANSWER(action, CONTROL_DONE, "%s is finished", name);
}

static void begin_recording(struct action *action, char *options_text)
{
    if (recorder_is_running()) {
        ANSWER(action, CONTROL_FAILED,
               "it is still recording to %.1024s; finish that with the action end",
               recorder_log_name());
        return;
    }
    /* The socket stays whatever the options say, so the recording has to serve it. */
    char text[sizeof "control," + CONTROL_REQUEST_LIMIT];
    snprintf(text, sizeof text, "control,%s", options_text);
    struct options options;
    struct failure failure = {0};
    if (!options_parse(&options, text) || options.help) {
        ANSWER(action, CONTROL_MISTAKE, "%s",
               options.error[0] ? options.error : "`man 7 logprof` lists the options");
        options_free(&options);
        return;
    }
    enum start_result result = recorder_begin(
        &(struct start_request){.options_text = text, .options = &options}, &failure);
    if (result == START_OK)
        ANSWER(action, CONTROL_DONE, "recording to %.1024s", recorder_log_name());
    else
        ANSWER(action, result == START_BAD_OPTIONS ? CONTROL_MISTAKE : CONTROL_FAILED, "%s",
               failure.text);
}

static const struct {
    const char *name;
    action_function *run;
    bool needs_recording;
} actions[] = {
    {"status", tell_status, false},
    {"heapshot", take_heap_shot, true},
    {"start", start_events, true},
    {"stop", stop_events, true},
    {"flush", flush, true},
    {"end", end_recording, true},
    {"begin", begin_recording, false},
};

static void run_request(struct action *action)
{
    char *name = action->request + strspn(action->request, SEPARATORS);
    char *rest = name + strcspn(name, SEPARATORS);
    if (*rest)
        *rest++ = '\0';
    action->generation = pool_generation();
    for (size_t i = 0; i < ARRAY_LENGTH(actions); i++) {
        if (!ascii_equal(name, actions[i].name))
            continue;
        if (actions[i].needs_recording && !recorder_is_running())
            ANSWER(action, CONTROL_FAILED, "%s",
                   "its recording has ended; start another with the action begin");
        else
            actions[i].run(action, rest);
        return;
    }
    ANSWER(action, CONTROL_MISTAKE,
           "unknown action '%.256s'; choose from status, heapshot, start, stop, flush, end, begin",
           name);
}

/* Returns why the heap shot or the flush that ACTION waits for cannot come, or null. */
static const char *find_obstacle(const struct action *action)
{
    if (!recorder_is_running() || action->generation != pool_generation())
        return "its recording has ended meanwhile";
    if (!epochs_running())
        return "its log cannot be written any more; its standard error says why";
    if (action->shot_ticket && !schedule_is_open())
        return "its runtime takes no heap shots, or is starting up or shutting down";
    return NULL;
}

/* Returns whether the answer is ready. */
static bool follow_tickets(struct action *action)
{
    bool is_same_recording = recorder_is_running() && action->generation == pool_generation();
    if (!action->shot_ticket && !action->flush_ticket)
        return true;
    if (is_same_recording && action->shot_ticket && schedule_has_served(action->shot_ticket)) {
        action->shot_ticket = 0;
        if (pool_lost_events() > action->lost_before)
            ANSWER(action, CONTROL_FAILED, "%s",
                   "its output stalled, so the heap shot is incomplete; take another");
        request_flush(action);
    }
    if (is_same_recording && !action->shot_ticket && writer_has_flushed(action->flush_ticket)) {
        if (pieces_have_failed())
            ANSWER(action, CONTROL_FAILED, "%s",
                   "its log cannot be written; its standard error says why");
        return true;
    }
    const char *obstacle = find_obstacle(action);
    if (obstacle)
        ANSWER(action, CONTROL_FAILED, "%s", obstacle);
    return obstacle != NULL;
}

void action_begin(struct action *action, const char *request)
{
    *action = (struct action){0};
    snprintf(action->request, sizeof action->request, "%s", request);
}

/* This does not wait for the lock, as its holder may be waiting for the control thread to end. */
const char *action_advance(struct action *action)
{
    if (!recorder_lock(0, &(struct failure){0}))
        return NULL;
    if (!action->has_begun)
        run_request(action);
    action->has_begun = true;
    bool is_ready = follow_tickets(action);
    recorder_unlock();
    return is_ready ? action->answer : NULL;
}
