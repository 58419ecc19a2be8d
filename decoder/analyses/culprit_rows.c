#include "decoder/analyses/culprit_rows.h"

gboolean topic_has_culprits(const struct topic *topic)
{
    return topic_has(topic, TOPIC_SHOWS_STACKS);
}

/* The calls that a method makes to libraries are not calls of that method. */
static guint64 count_own_calls(const struct culprit *culprit)
{
    const struct symbol *counted =
        culprit->method->role != ROLE_PROGRAM && culprit->beneath ? NULL : culprit->method;
    guint64 count = 0;
    for (guint i = 0; i < culprit->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(culprit->cells, i);
        if (!counted || cell->stack->method == counted)
            count += cell->amounts.of[MEASURE_COUNT];
    }
    return count;
}

GArray *culprit_rows(const struct topic *topic, const GPtrArray *culprits, guint limit,
                     const struct tally *tally, const struct catalog *catalog)
{
    g_autoptr(GHashTable) with_callees = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) methods =
        topic_has(topic, TOPIC_BY_CLASS) ? NULL : rank_methods(tally, catalog, MEASURE_NS);
    for (guint i = 0; methods && i < methods->len; i++) {
        struct row *method = g_ptr_array_index(methods, i);
        if (method->symbol->role == ROLE_PROGRAM)
            g_hash_table_insert(with_callees, (gpointer)method->symbol, &method->total);
    }

    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct row));
    for (guint i = 0; i < MIN(culprits->len, limit); i++) {
        const struct culprit *culprit = g_ptr_array_index(culprits, i);
        const struct amounts *total = g_hash_table_lookup(with_callees, culprit->method);
        struct row row = {.symbol = culprit->method,
                          .self = culprit->amounts,
                          .total = total ? *total : culprit->amounts,
                          .weight = culprit->weight};
        if (topic->id == TOPIC_CALLS)
            row.self.of[MEASURE_COUNT] = count_own_calls(culprit);
        g_array_append_val(rows, row);
    }
    return rows;
}
