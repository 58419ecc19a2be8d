#include "decoder/analyses/omissions.h"

static void take_unsampled(const struct event *event, gpointer data)
{
    struct omissions *omissions = data;
    const __typeof__(event->as.unsampled) *unsampled = &event->as.unsampled;
    struct cell cell = {unsampled->thread,
                        omissions->catalog->root,
                        NULL,
                        NULL,
                        {.of = {[MEASURE_COUNT] = 1, [MEASURE_NS] = unsampled->cpu_ns}}};
    if (unsampled->cpu_ns > 0 && filter_wants_time(omissions->filter, event->time_ns))
        tally_add(omissions->unsampled, cell, event->time_ns);
    omissions->missed_wall_ns += unsampled->wall_ns;
    if (unsampled->lacked_timer)
        g_ptr_array_add(omissions->untimed_threads, unsampled->thread);
}

static void take_stack_fallback(const struct event *event G_GNUC_UNUSED, gpointer data)
{
    struct omissions *omissions = data;
    omissions->stack_fallbacks++;
}

static void take_call_too_deep(const struct event *event G_GNUC_UNUSED, gpointer data)
{
    struct omissions *omissions = data;
    omissions->calls_too_deep = TRUE;
}

void omissions_init(struct omissions *omissions, struct dispatcher *events,
                    const struct catalog *catalog, const struct filter *filter,
                    struct tally *unsampled)
{
    *omissions = (struct omissions){.unsampled = unsampled,
                                    .untimed_threads = g_ptr_array_new(),
                                    .catalog = catalog,
                                    .filter = filter};
    subscribe(events, EVENT_unsampled, take_unsampled, omissions);
    subscribe(events, EVENT_stack_fallback, take_stack_fallback, omissions);
    subscribe(events, EVENT_call_too_deep, take_call_too_deep, omissions);
}

void omissions_clear(struct omissions *omissions)
{
    g_ptr_array_unref(omissions->untimed_threads);
}
