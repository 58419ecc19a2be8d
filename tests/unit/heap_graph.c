/* Retained sizes against their definition, and the folding of paths. */
#include "decoder/heap/graph_builder.h"
#include "decoder/heap/retained.h"
#include "decoder/heap/why.h"
#include "decoder/outputs/path_text.h"

enum {
    MOST_OBJECTS = 60,
    CLASS_COUNT = 4,
    ROOT_COUNT = 3,
};

/* The roots' edges come from the rows after the objects'. */
struct model {
    int count;
    int classes[MOST_OBJECTS];
    guint64 sizes[MOST_OBJECTS];
    guint64 addresses[MOST_OBJECTS];
    gboolean edges[MOST_OBJECTS + ROOT_COUNT][MOST_OBJECTS];
};

static const char *const names[] = {"A", "B", "C", "D"};

static struct heap_root static_root(const char *name)
{
    return (struct heap_root){ROOT_STATIC, NULL, "Test", name};
}

/* Every object is held by a root or an earlier one, and lies at a scattered address. */
static struct model random_model(GRand *random)
{
    struct model model = {.count = g_rand_int_range(random, 1, MOST_OBJECTS + 1)};
    for (int i = 0; i < model.count; i++) {
        model.classes[i] = g_rand_int_range(random, 0, CLASS_COUNT);
        model.sizes[i] = 8 * (guint64)g_rand_int_range(random, 6, 9);
        model.addresses[i] = 4096 + 64 * (guint64)(i % 8 + 8 * (i / 8 * 5 % 8));
        int holder = g_rand_int_range(random, MAX(i - 6, -2), i + 1) - 1;
        model
            .edges[holder < 0 ? model.count + g_rand_int_range(random, 0, ROOT_COUNT) : holder][i] =
            TRUE;
    }
    for (int extra = g_rand_int_range(random, 0, 2 * model.count); extra > 0; extra--)
        model.edges[g_rand_int_range(random, 0, model.count + ROOT_COUNT)]
                   [g_rand_int_range(random, 0, model.count)] = TRUE;
    return model;
}

/* Roots point into their objects, as conservative ones may. */
static struct heap_graph *build(const struct model *model, struct catalog *catalog)
{
    struct graph_builder *builder = graph_builder_new(catalog);
    for (int from = 0; from < model->count + ROOT_COUNT; from++) {
        if (from < model->count)
            graph_builder_object(builder, model->addresses[from],
                                 catalog_symbol(catalog, names[model->classes[from]], ""),
                                 model->sizes[from], NULL);
        for (int to = 0; to < model->count; to++) {
            if (model->edges[from][to] && from < model->count)
                graph_builder_reference(builder, 0, model->addresses[to]);
            else if (model->edges[from][to])
                graph_builder_root(builder, static_root(names[from - model->count]),
                                   model->addresses[to] + 8);
        }
    }
    graph_builder_root(builder, static_root("stray"), 12);
    return graph_builder_finish(builder);
}

/* A bit for each object that no root reaches once REMOVED is gone. */
static guint64 freed_with(const struct model *model, int removed)
{
    g_assert(model->count > 0);
    guint64 dead = (G_GUINT64_CONSTANT(1) << model->count) - 1;
    for (guint64 before = 0; before != dead;) {
        before = dead;
        for (int from = 0; from < model->count + ROOT_COUNT; from++)
            for (int to = 0; to < model->count && !(dead >> from & 1); to++)
                if (model->edges[from][to] && to != removed)
                    dead &= ~(G_GUINT64_CONSTANT(1) << to);
    }
    return dead;
}

static guint64 bytes_of(const struct model *model, guint64 objects)
{
    guint64 bytes = 0;
    for (int i = 0; i < model->count; i++)
        bytes += objects >> i & 1 ? model->sizes[i] : 0;
    return bytes;
}

static guint64 sum_bytes(GPtrArray *paths)
{
    guint64 bytes = 0;
    for (guint i = 0; i < paths->len; i++)
        bytes += ((const struct path *)g_ptr_array_index(paths, i))->bytes;
    g_ptr_array_unref(paths);
    return bytes;
}

static guint8 *all_classes(const struct catalog *catalog)
{
    return memset(g_new(guint8, catalog->symbols->len), TRUE, catalog->symbols->len);
}

static void check_model(const struct model *model)
{
    struct catalog *catalog = catalog_new();
    struct heap_graph *graph = build(model, catalog);
    struct dominator_tree tree = dominator_tree_new(graph);
    guint64 by_class[CLASS_COUNT] = {0};
    for (guint32 rank = 0; rank < tree.count; rank++) {
        if (tree.nodes[rank] >= graph->object_count)
            continue;
        guint64 freed = freed_with(model, (int)tree.nodes[rank]);
        g_assert_cmpuint(tree.retained[rank], ==, bytes_of(model, freed));
        by_class[model->classes[tree.nodes[rank]]] |= freed;
    }
    g_autofree guint64 *retained = retained_by_class(graph, &tree);
    for (int i = 0; i < model->count; i++)
        g_assert_cmpuint(retained[graph->classes[i]], ==,
                         bytes_of(model, by_class[model->classes[i]]));

    g_autofree guint8 *classes = all_classes(catalog);
    g_assert_cmpuint(sum_bytes(largest_holders(graph, &tree)), ==, bytes_of(model, G_MAXUINT64));
    g_assert_cmpuint(sum_bytes(paths_to_classes(graph, classes)), ==, bytes_of(model, G_MAXUINT64));
    dominator_tree_clear(&tree);
    heap_graph_free(graph);
    catalog_free(catalog);
}

static void test_random_graphs(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int round = 0; round < 300; round++) {
        struct model model = random_model(random);
        check_model(&model);
    }
}

/* COUNT objects whose classes repeat with that period; each holds the next, the last an End. */
static void check_chain(guint count, guint period, gboolean rooted, const char *expected)
{
    struct catalog *catalog = catalog_new();
    struct graph_builder *builder = graph_builder_new(catalog);
    const struct symbol *classes[] = {catalog_symbol(catalog, "Ns.A", ""),
                                      catalog_symbol(catalog, "Ns.B", "")};
    const struct symbol *end = catalog_symbol(catalog, "End", "");
    guint32 next = graph_builder_link(builder, "next");
    for (guint64 i = 0; i <= count; i++) {
        graph_builder_object(builder, 16 * (i + 1), i < count ? classes[i % period] : end, 16,
                             NULL);
        graph_builder_reference(builder, next, 16 * (i + 2));
    }
    if (rooted)
        graph_builder_root(builder, static_root("head"), 16);
    struct heap_graph *graph = graph_builder_finish(builder);

    struct dominator_tree tree = dominator_tree_new(graph);
    g_autofree guint64 *retained = retained_by_class(graph, &tree);
    g_assert_cmpuint(retained[classes[0]->index], ==, 16 * ((guint64)count + 1));
    g_autofree guint8 *wanted = g_new0(guint8, catalog->symbols->len);
    wanted[end->index] = TRUE;
    g_autoptr(GPtrArray) paths = paths_to_classes(graph, wanted);
    g_assert_cmpuint(paths->len, ==, 1);
    g_autofree char *text = path_text(g_ptr_array_index(paths, 0));
    g_assert_cmpstr(text, ==, expected);
    dominator_tree_clear(&tree);
    heap_graph_free(graph);
    catalog_free(catalog);
}

static void test_long_list(void)
{
    check_chain(1000000, 1, TRUE,
                "static Test.head -> A.next (list of 1,000,000) -> A.next -> End");
}

static void test_ring(void)
{
    check_chain(1000, 2, TRUE,
                "static Test.head -> A.next -> B.next -> A.next (these 2 steps up to 499 times) -> "
                "B.next -> End");
}

static void test_no_root(void)
{
    check_chain(1, 1, FALSE, "runtime (a root that it did not report) -> A.next -> End");
}

/* One key in three weak tables, two with the same holder; ADDED more entries in the third. */
static struct heap_graph *weak_tables(struct catalog *catalog, guint64 added)
{
    struct graph_builder *builder = graph_builder_new(catalog);
    graph_builder_root(builder, static_root("key"), 16);
    graph_builder_object(builder, 16, catalog_symbol(catalog, "Key", ""), 16, NULL);
    guint64 values = 0;
    for (guint64 table = 0; table < 3; table++) {
        graph_builder_root(builder, static_root(table < 2 ? "steady" : "growing"), 32 + 32 * table);
        graph_builder_object(builder, 32 + 32 * table, catalog_symbol(catalog, "Table", ""), 16,
                             NULL);
        graph_builder_reference(builder, 0, 48 + 32 * table);
        graph_builder_object(builder, 48 + 32 * table, catalog_symbol(catalog, "Entry[]", ""), 16,
                             NULL);
        for (guint64 i = 0; i < 10 + (table == 2 ? added : 0); i++)
            graph_builder_entry(builder, 16, 4096 + 16 * values++, TRUE);
    }
    for (guint64 i = 0; i < values; i++)
        graph_builder_object(builder, 4096 + 16 * i, catalog_symbol(catalog, "Value", ""), 16,
                             NULL);
    return graph_builder_finish(builder);
}

static void test_growth_through_weak_tables(void)
{
    struct catalog *catalog = catalog_new();
    struct heap_graph *earlier = weak_tables(catalog, 0);
    struct heap_graph *later = weak_tables(catalog, 3);
    g_autofree guint8 *classes = all_classes(catalog);
    g_autoptr(GPtrArray) paths = paths_that_grew(earlier, later, classes);
    g_assert_cmpuint(paths->len, ==, 1);
    const struct path *path = g_ptr_array_index(paths, 0);
    g_autofree char *text = path_text(path);
    g_assert_cmpstr(text, ==,
                    "static Test.key -> Key as a key in Table at static Test.growing -> Value");
    g_assert_cmpint(path->count_change, ==, 3);
    heap_graph_free(earlier);
    heap_graph_free(later);
    catalog_free(catalog);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/heap/retained-sizes-of-random-graphs", test_random_graphs);
    g_test_add_func("/heap/long-list", test_long_list);
    g_test_add_func("/heap/ring", test_ring);
    g_test_add_func("/heap/no-root", test_no_root);
    g_test_add_func("/heap/growth-through-weak-tables", test_growth_through_weak_tables);
    return g_test_run();
}
