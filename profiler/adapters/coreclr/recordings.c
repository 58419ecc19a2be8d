#include "profiler/adapters/coreclr/recordings.h"

#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/features.h"
#include "profiler/adapters/coreclr/threads.h"
#include "profiler/adapters/hook/hook.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/message.h"
#include "profiler/events/events.h"
#include "profiler/options/settings.h"
#include "profiler/session/launch.h"

static void switch_events(void);

/* The runtime refuses some calls from a thread that runs managed code, which a caller of logprof.h
 * may be. So a thread of ours makes them. */
static struct {
    struct helper_thread thread;
    bool turns_on;
    bool has_succeeded;
} switcher = {.thread = {.name = "logprof-events", .run = switch_events}};

/* The features' conditions depend only on these. */
static struct options options_in_force(void)
{
    return (struct options){.features = settings.features,
                            .alloc_interval = settings.alloc_interval};
}

static void switch_events(void)
{
    helper_thread_park_when_done();
    struct options options = options_in_force();
    coreclr_features_stop();
    switcher.has_succeeded = !switcher.turns_on || coreclr_features_start(&options);
}

static bool switch_and_wait(bool turns_on)
{
    if (!helper_thread_join(&switcher.thread))
        return false;
    switcher.turns_on = turns_on;
    return helper_thread_start(&switcher.thread) == 0 && helper_thread_join(&switcher.thread) &&
           switcher.has_succeeded;
}

static void resume(void)
{
    coreclr_name_runtime_threads();
    if (!switch_and_wait(true))
        record_notice("the runtime did not turn its events on in time, so some may be missing");
}

static void flush(void)
{
    hook_check_start();
    coreclr_flush_collector();
}

static void suspend(void)
{
    switch_and_wait(false);
}

bool coreclr_launch(const char *runtime_name, const char *options_text)
{
    static const char refusal[] = "the runtime refused to send its events, so most of them are "
                                  "missing; is another profiler loaded?";
    static struct adapter adapter = {.later_features = coreclr_late_features,
                                     .resume = resume,
                                     .flush = flush,
                                     .suspend = suspend};
    adapter.runtime_name = runtime_name;
    adapter.unserved_features = coreclr_unserved_features();
    if (!launch_runtime(&adapter, options_text))
        return false;
    struct options options = options_in_force();
    if (!coreclr_features_launch(&options) || !coreclr_features_start(&options)) {
        message("%s", refusal);
        record_lasting_notice(refusal);
    }
    return true;
}
