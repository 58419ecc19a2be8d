#include "decoder/heap/why.h"

#include "decoder/heap/shifts.h"

static struct weight weigh_by_class(const struct heap_graph *graph, guint32 object,
                                    gconstpointer classes)
{
    return ((const guint8 *)classes)[graph->classes[object]]
               ? (struct weight){1, graph_size(graph, object)}
               : (struct weight){0};
}

GPtrArray *paths_to_classes(const struct heap_graph *graph, const guint8 *classes)
{
    return group_by_shape(graph, ALL_ROOTS, weigh_by_class, classes);
}

void add_alternative_paths(GPtrArray *paths, const struct heap_graph *graph, const guint8 *classes)
{
    unsigned kinds_present = 0;
    for (guint i = 0; i < paths->len; i++)
        kinds_present |= 1U << ((const struct path *)g_ptr_array_index(paths, i))->root->kind;
    if (!kinds_present)
        return;
    for (unsigned kind = 0; kind < ROOT_KIND_COUNT; kind++) {
        if (kinds_present & (1U << kind))
            continue;
        g_autoptr(GPtrArray) further = group_by_shape(graph, 1U << kind, weigh_by_class, classes);
        if (further->len > 0) {
            struct path *heaviest = g_ptr_array_steal_index(further, 0);
            heaviest->is_alternative = TRUE;
            g_ptr_array_add(paths, heaviest);
        }
    }
    sort_paths(paths);
}

GPtrArray *paths_that_grew(const struct heap_graph *earlier, const struct heap_graph *later,
                           const guint8 *classes)
{
    struct shapes *shapes = shapes_new();
    struct groups *after = groups_new(later, shapes, ALL_ROOTS, weigh_by_class, classes);
    struct groups *before = groups_new(earlier, shapes, ALL_ROOTS, weigh_by_class, classes);
    g_autofree struct change *changes = changes_without_shifts(
        shapes, (struct grouped_shot){earlier, before}, (struct grouped_shot){later, after});
    groups_free(before);
    GPtrArray *grown = path_array_new();
    for (guint32 shape = 1; shape < shapes->all->len; shape++) {
        if (changes[shape].bytes <= 0)
            continue;
        struct path *path = groups_path(after, shape);
        path->count_change = changes[shape].count;
        path->bytes_change = changes[shape].bytes;
        g_ptr_array_add(grown, path);
    }
    groups_free(after);
    shapes_free(shapes);
    sort_paths(grown);
    return grown;
}

/* Adds the objects to TALLY if SIGN is 1, and subtracts them if it is -1. The sums are unsigned and
 * wrap around, so has_grown() reads them as signed. */
static void add_origins(struct tally *tally, const struct heap_graph *graph, const guint8 *classes,
                        int sign)
{
    if (!graph || !graph->origins)
        return;
    guint64 factor = (guint64)sign;
    for (guint32 object = 0; object < graph->object_count; object++) {
        if (!graph->origins[object] || !classes[graph->classes[object]])
            continue;
        const struct stack *stack =
            g_ptr_array_index(graph->catalog->stacks, graph->origins[object] - 1);
        amounts_add(tally_at(tally, NULL, stack, graph_class(graph, object)),
                    &(struct amounts){.of = {factor, factor * graph_size(graph, object)}});
    }
}

static gboolean has_grown(const struct cell *cell, gpointer unused)
{
    (void)unused;
    return (gint64)cell->amounts.of[MEASURE_BYTES] > 0 &&
           (gint64)cell->amounts.of[MEASURE_COUNT] >= 0;
}

struct tally *tally_origins(const struct heap_graph *earlier, const struct heap_graph *graph,
                            const guint8 *classes)
{
    struct tally *tally = tally_new();
    add_origins(tally, graph, classes, 1);
    add_origins(tally, earlier, classes, -1);
    tally_retain(tally, has_grown, NULL);
    return tally;
}
