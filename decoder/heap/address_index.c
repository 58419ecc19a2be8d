#include "decoder/heap/address_index.h"

#include "decoder/model/order.h"

enum {
    SMALLEST_OBJECT = 16 /* so a smaller gap hides none */
};

struct run {
    guint64 address;
    guint32 first;
    guint32 count;
};

DEFINE_ORDER(compare_runs, run, address, ASCENDING)

struct address_index address_index_new(const struct heap_graph *graph, const guint64 *addresses)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    for (guint32 object = 0; object < graph->object_count; object++) {
        if (object > 0 &&
            addresses[object] - addresses[object - 1] - graph_size(graph, object - 1) <
                SMALLEST_OBJECT)
            g_array_index(runs, struct run, runs->len - 1).count++;
        else
            g_array_append_vals(runs, &(struct run){addresses[object], object, 1}, 1);
    }
    g_array_sort(runs, compare_runs);
    return (struct address_index){graph, addresses, runs};
}

void address_index_clear(struct address_index *index)
{
    g_array_unref(index->runs);
}

/* Both searches are for the last that starts at or before ADDRESS, which bsearch() cannot give. */
guint32 address_index_find(const struct address_index *index, guint64 address)
{
    if (index->runs->len == 0)
        return NO_NODE;
    const struct run *run = &g_array_index(index->runs, struct run, 0);
    for (guint count = index->runs->len; count > 1; count -= count / 2)
        run += run[count / 2].address <= address ? count / 2 : 0;
    guint32 object = run->first;
    for (guint32 count = run->count; count > 1; count -= count / 2)
        object += index->addresses[object + count / 2] <= address ? count / 2 : 0;
    return address - index->addresses[object] < graph_size(index->graph, object) ? object : NO_NODE;
}
