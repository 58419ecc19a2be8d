#include "decoder/analyses/tiers.h"

#include "decoder/analyses/plain_events.h"

static const char *const tier_names[TIER_COUNT] = {
    [TIER_UNOPTIMIZED] = "unoptimized",
    [TIER_OPTIMIZED] = "optimized",
    [TIER_0] = "tier0",
    [TIER_1] = "tier1",
    [TIER_1_OSR] = "tier1-osr",
    [TIER_0_INSTRUMENTED] = "tier0-instrumented",
    [TIER_1_INSTRUMENTED] = "tier1-instrumented",
};

static void take_compilation(const struct event *event, gpointer data)
{
    struct tiers *tiers = data;
    guint64 tier = event->as.jit.tier;
    if (!filter_wants_time(tiers->filter, event->time_ns))
        return;
    if (event->as.jit.cpu_ns == FIELD_ABSENT && event->as.jit.duration > 0)
        tiers->wall_timed++;
    if (tier == TIER_NONE)
        return;
    struct cell cell = read_plain_event(&topics[TOPIC_JIT], event, tiers->catalog);
    cell.class = catalog_symbol(tiers->catalog, tier < TIER_COUNT ? tier_names[tier] : "other", "");
    tally_add(tiers->tally, cell, event->time_ns);
}

void tiers_init(struct tiers *tiers, struct dispatcher *events, struct catalog *catalog,
                const struct filter *filter, struct tally *tally)
{
    *tiers = (struct tiers){.tally = tally, .catalog = catalog, .filter = filter};
    subscribe(events, EVENT_jit, take_compilation, tiers);
}
