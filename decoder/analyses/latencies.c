#include "decoder/analyses/latencies.h"

enum {
    EXACT_LIMIT = 1000,
    FINE_BITS = 6,     /* the middle of such a step is within 0.8% of its ends */
    LONGEST_BITS = 52, /* 52 days; anything longer shares the last step */
    STEP_COUNT = (LONGEST_BITS - FINE_BITS + 1) << FINE_BITS,
};

guint latency_step(guint64 ns, guint bits)
{
    ns = MIN(ns, ((guint64)1 << LONGEST_BITS) - 1);
    if (ns >> bits == 0)
        return (guint)ns;
    guint shift = (guint)(63 - __builtin_clzll(ns)) - bits;
    return (shift << bits) + (guint)(ns >> shift);
}

static guint64 start_of_step(guint step, guint bits)
{
    if (step >> bits == 0)
        return step;
    guint shift = (step >> bits) - 1;
    return (guint64)(step - (shift << bits)) << shift;
}

void latencies_clear(struct latencies *latencies)
{
    g_clear_pointer(&latencies->exact, g_array_unref);
    g_clear_pointer(&latencies->counts, g_free);
}

static void add_exactly(struct latencies *latencies, guint64 ns)
{
    if (!latencies->exact)
        latencies->exact = g_array_new(FALSE, FALSE, sizeof ns);
    guint place = latencies->exact->len;
    while (place > 0 && g_array_index(latencies->exact, guint64, place - 1) > ns)
        place--;
    g_array_insert_val(latencies->exact, place, ns);
}

static void change_to_steps(struct latencies *latencies)
{
    g_autoptr(GArray) exact = g_steal_pointer(&latencies->exact);
    latencies->counts = g_new0(guint64, STEP_COUNT);
    for (guint i = 0; i < exact->len; i++)
        latencies->counts[latency_step(g_array_index(exact, guint64, i), FINE_BITS)]++;
}

void latencies_add(struct latencies *latencies, guint64 ns)
{
    if (latencies->count == EXACT_LIMIT)
        change_to_steps(latencies);
    if (latencies->counts)
        latencies->counts[latency_step(ns, FINE_BITS)]++;
    else
        add_exactly(latencies, ns);
    latencies->shortest_ns = latencies->count > 0 ? MIN(latencies->shortest_ns, ns) : ns;
    latencies->longest_ns = MAX(latencies->longest_ns, ns);
    latencies->count++;
}

guint64 latencies_percentile(const struct latencies *latencies, guint percent)
{
    return latencies_at_rank(latencies, MAX((latencies->count * percent + 99) / 100, 1));
}

guint64 latencies_at_rank(const struct latencies *latencies, guint64 rank)
{
    if (rank >= latencies->count)
        return latencies->longest_ns;
    if (latencies->exact)
        return g_array_index(latencies->exact, guint64, rank - 1);
    guint step = 0;
    for (guint64 seen = latencies->counts[0]; seen < rank; seen += latencies->counts[step])
        step++;
    guint64 middle = (start_of_step(step, FINE_BITS) + start_of_step(step + 1, FINE_BITS)) / 2;
    return CLAMP(middle, latencies->shortest_ns, latencies->longest_ns);
}

GArray *latencies_histogram(const struct latencies *latencies, guint bits)
{
    GArray *bins = g_array_new(FALSE, FALSE, sizeof(struct latency_bin));
    guint first = latency_step(latencies->shortest_ns, bits);
    guint last = latency_step(latencies->longest_ns, bits);
    for (guint step = first; latencies->count > 0 && step <= last; step++) {
        struct latency_bin bin = {start_of_step(step, bits), start_of_step(step + 1, bits), 0};
        g_array_append_val(bins, bin);
    }
    struct latency_bin *all = (struct latency_bin *)bins->data;
    for (guint i = 0; latencies->exact && i < latencies->exact->len; i++)
        all[latency_step(g_array_index(latencies->exact, guint64, i), bits) - first].count++;
    for (guint step = 0; latencies->counts && step < STEP_COUNT; step++)
        if (latencies->counts[step] > 0)
            all[latency_step(start_of_step(step, FINE_BITS), bits) - first].count +=
                latencies->counts[step];
    return bins;
}
