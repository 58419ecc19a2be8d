#include "decoder/heap/referrers.h"

#include "decoder/model/order.h"

static guint hash_pair(gconstpointer key)
{
    return hash_pointers(((const struct referrer *)key)->target,
                         ((const struct referrer *)key)->source, NULL);
}

static gboolean pairs_equal(gconstpointer a, gconstpointer b)
{
    const struct referrer *first = a;
    const struct referrer *second = b;
    return first->target == second->target && first->source == second->source;
}

static int compare_referrers(gconstpointer a, gconstpointer b)
{
    const struct referrer *first = a;
    const struct referrer *second = b;
    if (first->target != second->target)
        return ASCENDING(first->target->index, second->target->index);
    if (first->source == second->source)
        return 0;
    if (!first->source)
        return -1;
    if (!second->source)
        return 1;
    int order = DESCENDING(first->count, second->count);
    return order ? order : symbol_compare(first->source, second->source);
}

GArray *find_referrers(const struct heap_graph *graph)
{
    g_autoptr(GHashTable) pairs = g_hash_table_new_full(hash_pair, pairs_equal, g_free, NULL);
    guint32 root_of_unreachable = graph->top - 1;
    for (guint32 node = 0; node < root_of_unreachable; node++) {
        const struct heap_root *root = graph_root(graph, node);
        gboolean pins = root && (root->kind == ROOT_STACK ||
                                 (root->kind == ROOT_HANDLE && g_str_equal(root->name, "pinned")));
        for (guint32 edge = graph->first_edge[node]; edge < graph->first_edge[node + 1]; edge++) {
            struct referrer key = {graph_class(graph, graph->targets[edge]),
                                   root ? NULL : graph_class(graph, node), 0, 0};
            struct referrer *pair = g_hash_table_lookup(pairs, &key);
            if (!pair) {
                pair = g_memdup2(&key, sizeof key);
                g_hash_table_add(pairs, pair);
            }
            pair->count++;
            if (pins)
                pair->pinning++;
        }
    }
    GArray *referrers = g_array_new(FALSE, FALSE, sizeof(struct referrer));
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, pairs);
    for (gpointer pair; g_hash_table_iter_next(&iterator, &pair, NULL);)
        g_array_append_vals(referrers, pair, 1);
    g_array_sort(referrers, compare_referrers);
    return referrers;
}

const struct referrer *referrers_of(const GArray *referrers, const struct symbol *target,
                                    guint *count)
{
    const struct referrer *all = (const struct referrer *)(gconstpointer)referrers->data;
    guint first = 0;
    for (guint end = referrers->len; first < end;) {
        guint middle = first + (end - first) / 2;
        if (all[middle].target->index < target->index)
            first = middle + 1;
        else
            end = middle;
    }
    guint past_last = first;
    while (past_last < referrers->len && all[past_last].target == target)
        past_last++;
    *count = past_last - first;
    return *count > 0 ? all + first : NULL;
}
