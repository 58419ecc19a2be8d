#include "decoder/heap/answers.h"

#include "decoder/heap/retained.h"
#include "decoder/heap/why.h"

/* Returns a flag for each symbol index, which is set for those in CLASSES. CLASSES may be null. */
static guint8 *flag_classes(const struct catalog *catalog, const GPtrArray *classes)
{
    guint8 *flags = g_new0(guint8, catalog->symbols->len);
    for (guint i = 0; classes && i < classes->len; i++)
        flags[((const struct symbol *)g_ptr_array_index(classes, i))->index] = TRUE;
    return flags;
}

static void keep_flagged(GArray *rows, const guint8 *flags)
{
    guint kept = 0;
    for (guint i = 0; i < rows->len; i++)
        if (flags[g_array_index(rows, struct class_row, i).class->index])
            g_array_index(rows, struct class_row, kept++) =
                g_array_index(rows, struct class_row, i);
    g_array_set_size(rows, kept);
}

struct heap_answer answer_overview(const struct shots *shots, struct heap_shot *shot,
                                   enum class_order order)
{
    const struct heap_graph *graph = heap_shot_graph(shot);
    const struct heap_shot *earlier = previous_shot(shots, shot);
    struct dominator_tree tree = dominator_tree_new(graph);
    g_autofree guint64 *retained = retained_by_class(graph, &tree);
    g_autofree guint8 *alive = flag_classes(graph->catalog, NULL);
    GArray *rows = compare_shots(earlier, shot);
    for (guint i = 0; i < rows->len; i++) {
        struct class_row *row = &g_array_index(rows, struct class_row, i);
        row->retained_bytes = retained[row->class->index];
        alive[row->class->index] = row->count > 0;
    }
    keep_flagged(rows, alive);
    sort_class_rows(rows, order);
    GPtrArray *holders = largest_holders(graph, &tree);
    dominator_tree_clear(&tree);
    return (struct heap_answer){
        QUESTION_OVERVIEW, shot, earlier, rows, holders, tally_origins(NULL, graph, alive)};
}

struct heap_answer answer_why(struct heap_shot *shot, const GPtrArray *classes)
{
    const struct heap_graph *graph = heap_shot_graph(shot);
    g_autofree guint8 *flags = flag_classes(graph->catalog, classes);
    GArray *rows = compare_shots(NULL, shot);
    keep_flagged(rows, flags);
    GPtrArray *paths = paths_to_classes(graph, flags);
    add_alternative_paths(paths, graph, flags);
    return (struct heap_answer){QUESTION_WHY, shot,  NULL,
                                rows,         paths, tally_origins(NULL, graph, flags)};
}

struct heap_answer answer_diff(struct heap_shot *earlier, struct heap_shot *later,
                               const GPtrArray *classes)
{
    const struct heap_graph *before = heap_shot_graph(earlier);
    const struct heap_graph *after = heap_shot_graph(later);
    g_autofree guint8 *shown = flag_classes(after->catalog, classes);
    g_autofree guint8 *grown = flag_classes(after->catalog, NULL);
    GArray *rows = compare_shots(earlier, later);
    for (guint i = 0; i < rows->len; i++) {
        const struct class_row *row = &g_array_index(rows, struct class_row, i);
        if (!classes && (row->bytes_change != 0 || row->count_change != 0))
            shown[row->class->index] = TRUE;
        grown[row->class->index] = shown[row->class->index] && row->bytes_change > 0;
    }
    keep_flagged(rows, shown);
    return (struct heap_answer){QUESTION_DIFF,
                                later,
                                earlier,
                                rows,
                                paths_that_grew(before, after, grown),
                                tally_origins(before, after, grown)};
}

void heap_answer_clear(struct heap_answer *answer)
{
    g_array_unref(answer->classes);
    g_ptr_array_unref(answer->paths);
    tally_free(answer->origins);
}
