#include "decoder/analyses/counters.h"

#include "decoder/model/order.h"

#include <math.h>
#include <string.h>

static guint hash_counter(gconstpointer key)
{
    const struct counter *counter = key;
    return hash_pointers(counter->recording, counter->section, counter->name);
}

static gboolean counters_equal(gconstpointer a, gconstpointer b)
{
    return memcmp(a, b, offsetof(struct counter, unit)) == 0;
}

static void free_counter(gpointer data)
{
    g_array_unref(((struct counter *)data)->readings);
    g_free(data);
}

void counters_clear(struct counters *counters)
{
    g_hash_table_unref(counters->set);
    g_ptr_array_unref(counters->list);
}

static void take_reading(const struct event *event, gpointer data)
{
    struct counters *counters = data;
    struct catalog *catalog = counters->catalog;
    const struct filter *filter = counters->filter;
    const __typeof__(event->as.counter) *given = &event->as.counter;
    if (event->time_ns >= filter->to_ns || !isfinite(given->value))
        return;
    struct counter key = {
        event->recording, catalog_text(catalog, given->section), catalog_text(catalog, given->name),
        given->unit < UNIT_COUNT ? (enum counter_unit)given->unit : UNIT_NONE, NULL};
    struct counter *counter = g_hash_table_lookup(counters->set, &key);
    if (!counter) {
        key.readings = g_array_new(FALSE, FALSE, sizeof(struct counter_reading));
        counter = g_memdup2(&key, sizeof key);
        g_hash_table_add(counters->set, counter);
        g_ptr_array_add(counters->list, counter);
    }
    if (event->time_ns <= filter->from_ns)
        g_array_set_size(counter->readings, 0);
    g_array_append_vals(counter->readings, &(struct counter_reading){event->time_ns, given->value},
                        1);
}

void counters_init(struct counters *counters, struct dispatcher *events, struct catalog *catalog,
                   const struct filter *filter)
{
    *counters = (struct counters){g_ptr_array_new_with_free_func(free_counter),
                                  g_hash_table_new(hash_counter, counters_equal), catalog, filter};
    subscribe(events, EVENT_counter, take_reading, counters);
}

static int section_rank(const struct counter *counter)
{
    if (g_str_equal(counter->section, "System"))
        return 0;
    return g_str_equal(counter->section, "GC") ? 1 : 2;
}

static int more_interesting_first(gconstpointer a, gconstpointer b)
{
    const struct counter *first = *(struct counter *const *)a;
    const struct counter *second = *(struct counter *const *)b;
    int by_change = DESCENDING(first->readings->len > 1, second->readings->len > 1);
    return by_change ? by_change : section_rank(first) - section_rank(second);
}

void counters_rank(struct counters *counters)
{
    g_ptr_array_sort(counters->list, more_interesting_first);
}
