#include "decoder/heap/address_index.h"

#include "decoder/model/order.h"

enum {
    SMALLEST_OBJECT = 16 /* bytes; no object fits in a smaller gap */
};

/* COUNT objects, from number FIRST on, that follow each other in memory from ADDRESS. */
struct run {
    guint64 address;
    guint32 first;
    guint32 count;
};

DEFINE_ORDER(compare_runs, run, address, ASCENDING)

static gboolean follows_previous(const struct heap_graph *graph, const guint64 *addresses,
                                 guint32 object)
{
    guint64 previous_end = addresses[object - 1] + graph_size(graph, object - 1);
    return addresses[object] - previous_end < SMALLEST_OBJECT;
}

struct address_index address_index_new(const struct heap_graph *graph, const guint64 *addresses)
{
    GArray *runs = g_array_new(FALSE, FALSE, sizeof(struct run));
    for (guint32 object = 0; object < graph->object_count; object++) {
        if (object > 0 && follows_previous(graph, addresses, object))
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

/* One binary search finds the run, and a second finds the object in it. */
guint32 address_index_find(const struct address_index *index, guint64 address)
{
    if (index->runs->len == 0)
        return NO_NODE;
    const struct run *run = &g_array_index(index->runs, struct run, 0);
    run += find_last_up_to(address, &run->address, sizeof *run, index->runs->len);
    guint32 object = run->first + find_last_up_to(address, &index->addresses[run->first],
                                                  sizeof(guint64), run->count);
    return address - index->addresses[object] < graph_size(index->graph, object) ? object : NO_NODE;
}
