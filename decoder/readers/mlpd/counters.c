#include "decoder/readers/mlpd/counters.h"

#include "format/mono_names.h"

struct mlpd_counter {
    struct counter_definition definition;
    guint64 sum;
};

GHashTable *mlpd_counters_new(void)
{
    return g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
}

static void define(GHashTable *counters, struct catalog *catalog, const struct record *record)
{
    struct cursor items = record->items;
    for (guint64 i = 0; i < record->item_count; i++) {
        struct mlpd_counter counter = {cursor_counter_definition(&items), 0};
        counter.definition.name = catalog_text(catalog, counter.definition.name);
        if (!g_hash_table_contains(counters, &counter))
            g_hash_table_add(counters, g_memdup2(&counter, sizeof counter));
    }
}

/* Mono's profiler writes performance counters whole, although its reader adds them up. */
static double value_after(struct mlpd_counter *counter, enum mlpd_counter_type type, guint64 stored)
{
    if (type == MLPD_DOUBLE)
        return wire_to_real(GUINT64_SWAP_LE_BE(stored));
    counter->sum =
        stored + (counter->definition.section == MLPD_PERFORMANCE_SECTION ? 0 : counter->sum);
    return type == MLPD_INT32    ? (gint32)counter->sum
           : type == MLPD_UINT32 ? (guint32)counter->sum
                                 : (double)(gint64)counter->sum;
}

void mlpd_counters_take(GHashTable *counters, struct translator *translator,
                        const struct record *record)
{
    if (record->code == MLPD_COUNTERS) {
        define(counters, translator->catalog, record);
        return;
    }
    struct cursor items = record->items;
    enum mlpd_counter_type type;
    for (guint64 index, stored; cursor_counter_value(&items, &index, &type, &stored);) {
        struct mlpd_counter *counter = g_hash_table_lookup(counters, &index);
        if (!counter || type == MLPD_STRING)
            continue;
        const struct counter_definition *definition = &counter->definition;
        double ns = type == MLPD_MICROSECONDS              ? 1000
                    : definition->unit == MLPD_UNIT_100_NS ? 100
                                                           : 0;
        EMIT(translator, counter, .section = mono_counter_section_name(definition->section),
             .name = definition->name,
             .unit = ns > 0                                ? UNIT_NS
                     : definition->unit == MLPD_UNIT_BYTES ? UNIT_BYTES
                                                           : UNIT_NONE,
             .value = value_after(counter, type, stored) * MAX(ns, 1));
    }
}
