#include "decoder/analyses/slow_requests.h"

#include "decoder/model/order.h"

enum {
    LEAST_REQUESTS = 4
};

DEFINE_ORDER(larger_first, slow_excess, more_ns, DESCENDING)

static void find_excesses(struct slow_requests *comparison)
{
    const struct request_group *slow = &comparison->slow;
    const struct request_group *typical = &comparison->typical;
    double least_ns = slow->duration_ns / 25;
    g_autoptr(GHashTable) usual = g_hash_table_new(route_activity_hash, route_activities_equal);
    for (guint i = 0; i < typical->activities->len; i++)
        g_hash_table_add(usual, typical->activities->pdata[i]);
    for (guint i = 0; i < slow->activities->len; i++) {
        struct slow_excess excess = {.slow = slow->activities->pdata[i]};
        const struct route_activity *same = g_hash_table_lookup(usual, excess.slow);
        if (same)
            excess.typical = same->sums;
        excess.more_ns = excess.slow->sums.ns - excess.typical.ns;
        if (excess.more_ns > least_ns &&
            (excess.slow->kind != STEP_AWAIT || !typical->lacks_awaits))
            g_array_append_val(comparison->excesses, excess);
    }
    g_array_sort(comparison->excesses, larger_first);
    comparison->lacks_awaits = slow->lacks_awaits || typical->lacks_awaits;
}

gboolean compare_slow_requests(struct slow_requests *comparison, const struct route_summary *route,
                               struct catalog *catalog)
{
    guint64 count = route->latencies.count;
    if (count < LEAST_REQUESTS)
        return FALSE;
    guint64 slow_count = (count + 99) / 100;
    guint keys = BY_METHOD | BY_LINE;
    struct group_query slow = {count - slow_count, slow_count, keys, NULL};
    struct group_query typical = {count / 4, count / 2, keys, NULL};
    *comparison =
        (struct slow_requests){.slow = route_details_group(route->details, slow, catalog),
                               .typical = route_details_group(route->details, typical, catalog),
                               .excesses = g_array_new(FALSE, FALSE, sizeof(struct slow_excess))};
    find_excesses(comparison);
    return TRUE;
}

void slow_requests_clear(struct slow_requests *comparison)
{
    g_ptr_array_unref(comparison->slow.activities);
    g_ptr_array_unref(comparison->typical.activities);
    g_array_unref(comparison->excesses);
}
