#include "profiler/session/switches.h"

#include "profiler/core/epoch.h"
#include "profiler/options/settings.h"
#include "profiler/sampling/timers.h"

unsigned switches_stopped(void)
{
    return settings.features & ~active_features;
}

static void write_stopped(unsigned stopped)
{
    char names[FEATURE_NAMES_SIZE];
    options_spell_features(stopped, names);
    SHARED_WRITE(clock_ticks(), stopped, .events = names);
}

void switches_restate(void)
{
    if (switches_stopped())
        write_stopped(switches_stopped());
}

static void set_stopped(unsigned stopped)
{
    unsigned changed = stopped ^ switches_stopped();
    if (!changed)
        return;
    write_stopped(stopped);
    active_features = settings.features & ~stopped;
    if (changed & FEATURE_CALLS) /* takes every thread off its fast path */
        epoch_forget_all();
    if (changed & (FEATURE_SAMPLE | FEATURE_WALL_SAMPLE))
        timers_follow_switches();
}

void switches_init(unsigned stopped)
{
    if (stopped)
        write_stopped(stopped);
    active_features = settings.features & ~stopped;
}

void switches_stop(unsigned features)
{
    set_stopped(switches_stopped() | features);
}

void switches_start(unsigned features)
{
    set_stopped(switches_stopped() & ~features);
}
