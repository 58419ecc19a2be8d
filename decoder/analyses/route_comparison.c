#include "decoder/analyses/route_comparison.h"

#include "decoder/model/order.h"

#include <math.h>

struct route_in_run {
    const struct route_summary *route;
    const struct route_spreads *spreads;
};

static guint64 rounded(double amount)
{
    return (guint64)MIN(amount + 0.5, 1e18);
}

/* Three standard errors are too few where the error itself rests on few requests. This is close to
 * Student's t from five requests on, and errs on the side of noise. */
static double standard_errors_for(guint64 count)
{
    return STANDARD_ERRORS * (1 + 5 / (double)MAX(count - 1, 1));
}

static struct change change_of_mean(const struct route_in_run runs[2], enum request_figure figure)
{
    double means[2];
    double errors[2];
    for (int i = 0; i < 2; i++) {
        struct spread spread = spread_of(runs[i].spreads, runs[i].route->name, figure);
        means[i] = spread.mean;
        errors[i] =
            standard_errors_for(runs[i].route->latencies.count) * sqrt(spread.variance_of_mean);
    }
    return (struct change){rounded(means[0]), rounded(means[1]),
                           rounded(hypot(errors[0], errors[1]))};
}

/* How far above or below its value a percentile may truly be. How many requests lie below the true
 * one is binomial, which gives the rank to look at. Where there are too few requests for that rank,
 * a margin is added in case they happen to be alike, and their spread stands in for the slow tail
 * that has not been seen. */
static double reach_of_percentile(const struct route_in_run *run, guint percent, gboolean upwards)
{
    const struct latencies *latencies = &run->route->latencies;
    struct spread spread = spread_of(run->spreads, run->route->name, FIGURE_DURATION);
    double count = (double)latencies->count;
    double share = percent / 100.0;
    double clustering = spread.variance > 0 ? spread.variance_of_mean * count / spread.variance : 1;
    double ranks = ceil(STANDARD_ERRORS * sqrt(count * share * (1 - share) * clustering));
    double rank = ceil(count * share) + (upwards ? ranks : -ranks);
    double value = (double)latencies_percentile(latencies, percent);
    double reach = fabs((double)latencies_at_rank(latencies, (guint64)MAX(rank, 1)) - value);
    if (rank < 1 || rank > count)
        reach += 3 * value / count;
    if (rank > count)
        reach += standard_errors_for(latencies->count) * sqrt(spread.variance);
    /* Of many requests, the durations are kept only to within 1%. */
    return latencies->exact ? reach : reach + value / 100;
}

static struct change change_of_percentile(const struct route_in_run runs[2], guint percent)
{
    guint64 before = latencies_percentile(&runs[0].route->latencies, percent);
    guint64 after = latencies_percentile(&runs[1].route->latencies, percent);
    return (struct change){before, after,
                           rounded(hypot(reach_of_percentile(&runs[0], percent, after >= before),
                                         reach_of_percentile(&runs[1], percent, after < before)))};
}

static void add_figure(struct route_change *route, struct figure_change figure)
{
    route->figures[route->figure_count++] = figure;
    route->has_changed |= change_amount(figure.change) != 0 && !change_is_noise(figure.change);
}

static void add_figures(struct route_change *route, const struct route_in_run runs[2])
{
    struct change mean = change_of_mean(runs, FIGURE_DURATION);
    route->weight = fabs((double)change_amount(mean)) * (double)route->counts[1];
    add_figure(route, (struct figure_change){"median", "p50_ns", MEASURE_NS,
                                             change_of_percentile(runs, 50)});
    add_figure(route, (struct figure_change){"99th percentile", "p99_ns", MEASURE_NS,
                                             change_of_percentile(runs, 99)});
    add_figure(route, (struct figure_change){"mean", "mean_ns", MEASURE_NS, mean});
    for (guint part = 0; part < PART_COUNT; part++)
        add_figure(route, (struct figure_change){time_part_names[part].heading,
                                                 time_part_names[part].json_key, MEASURE_NS,
                                                 change_of_mean(runs, (enum request_figure)part)});
    if (runs[0].route->allocated != FIELD_ABSENT && runs[1].route->allocated != FIELD_ABSENT)
        add_figure(route, (struct figure_change){"allocated", "allocated_bytes", MEASURE_BYTES,
                                                 change_of_mean(runs, FIGURE_BYTES)});
}

/* One of the two routes may be null. */
static void add_route(GArray *changes, const struct route_in_run runs[2])
{
    struct route_change change = {0};
    for (int i = 0; i < 2; i++) {
        if (!runs[i].route)
            continue;
        change.name = runs[i].route->name->name;
        change.counts[i] = runs[i].route->latencies.count;
    }
    if (runs[0].route && runs[1].route)
        add_figures(&change, runs);
    g_array_append_val(changes, change);
}

static int weightier_first(gconstpointer a, gconstpointer b)
{
    const struct route_change *first = a;
    const struct route_change *second = b;
    int order = DESCENDING(first->has_changed, second->has_changed);
    return order ? order : DESCENDING(first->weight, second->weight);
}

GArray *compare_routes(struct route_side before, struct route_side after)
{
    GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct route_change));
    const GPtrArray *earlier = before.requests->routes;
    g_autoptr(GHashTable) unmatched = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < earlier->len; i++) {
        struct route_summary *route = g_ptr_array_index(earlier, i);
        g_hash_table_insert(unmatched, (gpointer)route->name->name, route);
    }
    for (guint i = 0; i < after.requests->routes->len; i++) {
        const struct route_summary *route = g_ptr_array_index(after.requests->routes, i);
        gpointer match = NULL;
        g_hash_table_steal_extended(unmatched, route->name->name, NULL, &match);
        add_route(changes,
                  (struct route_in_run[]){{match, before.spreads}, {route, after.spreads}});
    }
    for (guint i = 0; i < earlier->len; i++) {
        const struct route_summary *route = g_ptr_array_index(earlier, i);
        if (g_hash_table_contains(unmatched, route->name->name))
            add_route(changes, (struct route_in_run[]){{route, before.spreads}, {NULL, NULL}});
    }
    g_array_sort(changes, weightier_first);
    return changes;
}
