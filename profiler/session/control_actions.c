#include "profiler/session/control_actions.h"

#include "format/launch/control.h"
#include "profiler/base/ascii.h"
#include "profiler/core/epoch.h"
#include "profiler/heap/schedule.h"
#include "profiler/log/pieces.h"
#include "profiler/log/writer.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/sampler.h"
#include "profiler/session/runtime_worker.h"
#include "profiler/session/switches.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

#define SEPARATORS " ,\t\r"
#define ANSWER(action, outcome, format, ...) \
    snprintf((action)->answer, sizeof(action)->answer, "%c" format "\n", outcome, __VA_ARGS__)

static const char *spell(unsigned features, char names[FEATURE_NAMES_SIZE])
{
    options_spell_features(features & EVENT_FEATURES, names);
    return *names ? names : "nothing";
}

static void answer_status(struct action *action, const struct output *log)
{
    char active[FEATURE_NAMES_SIZE];
    char stopped[FEATURE_NAMES_SIZE];
    ANSWER(action, CONTROL_DONE,
           "pid: %d\nlog: %.1024s\nrecording: %s\nstopped: %s\nheap shots: %" PRIu32
           "\nlost events: %" PRIu64,
           (int)getpid(), log->name,
           epochs_running() && !pieces_have_failed() ? spell(active_features, active)
                                                     : "nothing, as the log cannot be written",
           spell(switches_stopped(), stopped), schedule_shots_taken(), pool_lost_events());
}

/* NAMES is the rest of the request, for strtok_r(); none stands for all. */
static void switch_events(struct action *action, void (*set)(unsigned), char **names)
{
    unsigned chosen = settings.features & EVENT_FEATURES;
    unsigned features = 0;
    char list[FEATURE_NAMES_SIZE];
    for (const char *name; (name = strtok_r(NULL, SEPARATORS, names));) {
        unsigned feature = ascii_equal(name, "all") ? chosen : options_feature_named(name) & chosen;
        if (!feature) {
            ANSWER(action, CONTROL_MISTAKE, "'%s' is not among the events chosen at launch: %s",
                   name, spell(chosen, list));
            return;
        }
        features |= feature;
    }
    set(features ? features : chosen);
    ANSWER(action, CONTROL_DONE, "recording: %s", spell(active_features, list));
}

static void begin_flush(struct action *action)
{
    sampler_catch_up();
    action->flush_ticket = writer_request_flush();
}

void action_begin(struct action *action, char *request, const struct output *log)
{
    char *rest;
    const char *verb = strtok_r(request, SEPARATORS, &rest);
    verb = verb ? verb : "";
    *action = (struct action){0};
    if (ascii_equal(verb, "status")) {
        answer_status(action, log);
    } else if (ascii_equal(verb, "start")) {
        switch_events(action, switches_start, &rest);
    } else if (ascii_equal(verb, "stop")) {
        switch_events(action, switches_stop, &rest);
    } else if (ascii_equal(verb, "flush")) {
        ANSWER(action, CONTROL_DONE, "%.1024s is up to date", log->name);
        begin_flush(action);
    } else if (ascii_equal(verb, "heapshot")) {
        ANSWER(action, CONTROL_DONE, "the heap shot is in %.1024s", log->name);
        action->lost_before = pool_lost_events();
        action->shot_ticket = schedule_request();
        agent_wake();
    } else {
        ANSWER(action, CONTROL_MISTAKE,
               "unknown action '%s'; choose from status, heapshot, start, stop, flush", verb);
    }
}

bool action_advance(struct action *action)
{
    if (action->shot_ticket && schedule_has_served(action->shot_ticket)) {
        action->shot_ticket = 0;
        if (pool_lost_events() > action->lost_before)
            ANSWER(action, CONTROL_FAILED, "%s",
                   "its output stalled, so the heap shot is incomplete; take another");
        begin_flush(action);
    }
    if (!action->shot_ticket && writer_has_flushed(action->flush_ticket)) {
        if (action->flush_ticket && pieces_have_failed())
            ANSWER(action, CONTROL_FAILED, "%s",
                   "its log cannot be written; its standard error says why");
        return true;
    }
    if (!epochs_running())
        ANSWER(action, CONTROL_FAILED, "%s",
               "its log cannot be written any more; its standard error says why");
    else if (action->shot_ticket && !schedule_is_open())
        ANSWER(action, CONTROL_FAILED, "%s",
               "its runtime takes no heap shots, or is starting up or shutting down");
    else
        return false;
    return true;
}
