#include "decoder/analyses/route_spread.h"

enum {
    BATCH_LIMIT = 16
};

/* Requests are also summed in batches of consecutive ones, whose size doubles as needed. */
struct sums {
    guint64 count;
    guint64 batch_size;
    double of[FIGURE_COUNT];
    double squares[FIGURE_COUNT];
    double batches[BATCH_LIMIT][FIGURE_COUNT];
};

struct route_spreads {
    const struct requests *requests;
    GHashTable *sums_by_route;
};

static double figure_of(const struct request *request, int figure)
{
    if (figure == FIGURE_BYTES)
        return request->allocated == FIELD_ABSENT ? 0 : (double)request->allocated;
    return (double)(figure == FIGURE_DURATION ? request->duration_ns : request->parts_ns[figure]);
}

static void double_batches(struct sums *sums)
{
    for (gsize i = 0; i < BATCH_LIMIT; i++)
        for (int figure = 0; figure < FIGURE_COUNT; figure++)
            sums->batches[i][figure] = i < BATCH_LIMIT / 2 ? sums->batches[2 * i][figure] +
                                                                 sums->batches[2 * i + 1][figure]
                                                           : 0;
    sums->batch_size *= 2;
}

static void take_request(const struct request *request, gpointer data)
{
    struct route_spreads *spreads = data;
    const struct symbol *route = request->route;
    if (!requests_route(spreads->requests, route))
        route = catalog_symbol(spreads->requests->catalog, ROUTE_BEYOND_LIMIT, "");
    struct sums *sums = g_hash_table_lookup(spreads->sums_by_route, route);
    if (!sums) {
        sums = g_new0(struct sums, 1);
        sums->batch_size = 1;
        g_hash_table_insert(spreads->sums_by_route, (gpointer)route, sums);
    }
    if (sums->count / sums->batch_size == BATCH_LIMIT)
        double_batches(sums);
    for (int figure = 0; figure < FIGURE_COUNT; figure++) {
        double amount = figure_of(request, figure);
        sums->of[figure] += amount;
        sums->squares[figure] += amount * amount;
        sums->batches[sums->count / sums->batch_size][figure] += amount;
    }
    sums->count++;
}

struct route_spreads *route_spreads_new(struct requests *requests)
{
    struct route_spreads *spreads = g_new(struct route_spreads, 1);
    spreads->requests = requests;
    spreads->sums_by_route = g_hash_table_new_full(NULL, NULL, NULL, g_free);
    requests->listener = (struct request_sink){take_request, spreads};
    return spreads;
}

void route_spreads_free(struct route_spreads *spreads)
{
    g_hash_table_unref(spreads->sums_by_route);
    g_free(spreads);
}

/* The variance of the mean, as the means of the whole batches tell it. */
static double variance_by_batches(const struct sums *sums, enum request_figure figure, double mean)
{
    guint64 count = sums->count / sums->batch_size;
    double squares = 0;
    for (guint64 i = 0; i < count; i++) {
        double deviation = sums->batches[i][figure] / (double)sums->batch_size - mean;
        squares += deviation * deviation;
    }
    return squares / (double)(count * (count - 1));
}

struct spread spread_of(const struct route_spreads *spreads, const struct symbol *route,
                        enum request_figure figure)
{
    const struct sums *sums = g_hash_table_lookup(spreads->sums_by_route, route);
    double count = (double)sums->count;
    double mean = sums->of[figure] / count;
    /* Nothing tells how much a single request could differ, so it may be off by all of it. */
    if (sums->count == 1)
        return (struct spread){mean, mean * mean, mean * mean};
    double variance = MAX(sums->squares[figure] - count * mean * mean, 0) / (count - 1);
    return (struct spread){mean, variance,
                           MAX(variance / count, variance_by_batches(sums, figure, mean))};
}
