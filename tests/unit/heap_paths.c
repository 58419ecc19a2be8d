/* Heap paths against a plain search on random graphs, and the growth of paths between two shots. */
#include "decoder/heap/graph_builder.h"
#include "decoder/heap/groups.h"
#include "decoder/heap/retained.h"
#include "decoder/heap/why.h"
#include "decoder/outputs/path_text.h"

#include <string.h>

enum {
    MOST_OBJECTS = 60, /* so that a set of objects fits in a word */
    CLASS_COUNT = 3,
    FIELD_COUNT = 2,
    ROOT_COUNT = 3, /* the last one is a stack, and the others are static fields */
    OBJECT_SIZE = 16,
    STACK_DISTANCE = 100, /* any path from a static field is preferred to one from a stack */
    UNREACHED = 1000,
};

#define BIT(object) (G_GUINT64_CONSTANT(1) << (object))
/* NOLINTBEGIN(bugprone-macro-parentheses): OBJECT is the name of a variable to declare. */
#define FOR_EACH_IN(object, set)                              \
    for (int object = 0; (object) < MOST_OBJECTS; (object)++) \
        if ((set) >> (object)&1)
/* NOLINTEND(bugprone-macro-parentheses) */

static const char *const class_names[] = {"A", "B", "C"};
static const char *const field_names[] = {"x", "y"};
static const char *const root_names[] = {"0", "1", "2"};

/* Each guint64 is a set of objects. */
struct model {
    int count;
    int classes[MOST_OBJECTS];
    guint64 fields[MOST_OBJECTS][FIELD_COUNT];
    guint64 roots[ROOT_COUNT];
};

static int below(GRand *random, int limit)
{
    return g_rand_int_range(random, 0, limit);
}

/* Adds objects as a tree with long branches. Most follow a pattern of classes and fields with the
 * given period, so that there are lists and cycles, and the others break it. */
static void grow(struct model *model, GRand *random, int count)
{
    g_assert(model->count >= 0);
    int period = 1 + below(random, CLASS_COUNT);
    int irregularity = below(random, 40);
    for (int object = model->count; object < count; object++) {
        int holder = object - 1 - (below(random, 4) == 0 ? below(random, 12) : 0);
        gboolean is_regular = holder >= 0 && below(random, 100) >= irregularity;
        model->classes[object] =
            is_regular ? (model->classes[holder] + 1) % period : below(random, CLASS_COUNT);
        if (holder < 0)
            model->roots[below(random, ROOT_COUNT)] |= BIT(object);
        else
            model->fields[holder][is_regular ? 0 : below(random, FIELD_COUNT)] |= BIT(object);
    }
    model->count = count;
}

static void add_references(struct model *model, GRand *random, int count)
{
    for (; count > 0; count--) {
        guint64 *holder = below(random, 5) == 0
                              ? &model->roots[below(random, ROOT_COUNT)]
                              : &model->fields[below(random, model->count)][below(random, 2)];
        *holder |= BIT(below(random, model->count));
    }
}

static guint64 address_of(guint64 object)
{
    return OBJECT_SIZE * (object + 1);
}

static struct heap_graph *build(const struct model *model, struct catalog *catalog)
{
    struct graph_builder *builder = graph_builder_new(catalog);
    for (int object = 0; object < model->count; object++) {
        graph_builder_object(builder, address_of((guint64)object),
                             catalog_symbol(catalog, class_names[model->classes[object]], ""),
                             OBJECT_SIZE, NULL);
        for (int field = 0; field < FIELD_COUNT; field++)
            FOR_EACH_IN(target, model->fields[object][field])
        graph_builder_reference(builder, graph_builder_link(builder, field_names[field]),
                                address_of((guint64)target));
    }
    for (int root = 0; root < ROOT_COUNT; root++) {
        enum root_kind kind = root + 1 < ROOT_COUNT ? ROOT_STATIC : ROOT_STACK;
        FOR_EACH_IN(target, model->roots[root])
        graph_builder_root(builder, (struct heap_root){kind, NULL, "Test", root_names[root]},
                           address_of((guint64)target));
    }
    return graph_builder_finish(builder);
}

static int root_distance(int root)
{
    return root + 1 < ROOT_COUNT ? 0 : STACK_DISTANCE;
}

/* The plain search. It returns MODEL with only the references that are on a shortest path. */
static struct model shortest_paths(struct model model)
{
    int distances[MOST_OBJECTS];
    for (int object = 0; object < MOST_OBJECTS; object++)
        distances[object] = UNREACHED;
    for (int root = 0; root < ROOT_COUNT; root++)
        FOR_EACH_IN(target, model.roots[root])
    distances[target] = MIN(distances[target], root_distance(root));
    for (int round = 0; round < model.count; round++)
        for (int object = 0; object < model.count; object++)
            FOR_EACH_IN(target, model.fields[object][0] | model.fields[object][1])
    distances[target] = MIN(distances[target], distances[object] + 1);

    for (int target = 0; target < model.count; target++) {
        for (int root = 0; root < ROOT_COUNT; root++)
            if (distances[target] != root_distance(root))
                model.roots[root] &= ~BIT(target);
        for (int object = 0; object < model.count; object++)
            for (int field = 0; field < FIELD_COUNT; field++)
                if (distances[target] != distances[object] + 1)
                    model.fields[object][field] &= ~BIT(target);
    }
    return model;
}

static guint64 of_class(const struct model *model, const char *class)
{
    guint64 objects = 0;
    for (int object = 0; object < model->count; object++)
        if (g_str_equal(class_names[model->classes[object]], class))
            objects |= BIT(object);
    return objects;
}

/* Returns the objects that STEP leads to from any of FROM. */
static guint64 take_step(const struct model *model, guint64 from, const struct step *step)
{
    guint64 reached = 0;
    from &= of_class(model, step->class->name);
    FOR_EACH_IN(object, from)
    for (int field = 0; field < FIELD_COUNT; field++)
        if (strstr(step->field, field_names[field]))
            reached |= model->fields[object][field];
    return reached;
}

/* Takes the steps that end with LAST at least once, and at most as often as it says. */
static guint64 take_repeats(const struct model *model, guint64 from, const struct step *last)
{
    gboolean is_list = last->span == 1 && !last->in_any_order;
    guint64 reached = 0;
    for (guint64 times = is_list ? last->length - 1 : last->length; times > 0; times--) {
        guint64 next = last->in_any_order ? 0 : from;
        for (const struct step *step = last + 1 - last->span; step <= last; step++)
            next = last->in_any_order ? next | take_step(model, from, step)
                                      : take_step(model, next, step);
        from = next;
        reached |= next;
    }
    return reached;
}

static struct step *step_at(const struct path *path, guint index)
{
    return &g_array_index(path->steps, struct step, index);
}

/* Returns the index of the step that ends the repeat which begins at FIRST, or else FIRST. */
static guint end_of_repeat(const struct path *path, guint first)
{
    for (guint i = first; i < path->steps->len; i++)
        if (step_at(path, i)->span == i - first + 1)
            return i;
    return first;
}

/* Reads PATH as the manual says, and returns the objects at its end. */
static guint64 follow(const struct model *model, const struct path *path)
{
    guint64 reached = model->roots[g_ascii_digit_value(*path->root->name)];
    guint last = path->steps->len - 1;
    for (guint i = 0; i < last; i++) {
        i = end_of_repeat(path, i);
        const struct step *step = step_at(path, i);
        guint64 from = reached & of_class(model, step->class->name);
        reached = step->span ? take_repeats(model, reached, step) : take_step(model, reached, step);
        if (step->span != 1 || step->in_any_order || i + 1 != last)
            continue;
        FOR_EACH_IN(head, from) /* the first object of a list counts with the rest */
        if (take_step(model, BIT(head), step) & of_class(model, step->class->name))
            reached |= BIT(head);
    }
    return reached & of_class(model, step_at(path, last)->class->name);
}

/* Each object weighs its own bit, so the bytes of a path tell which objects count in it. */
static struct weight weigh_as_bit(const struct heap_graph *graph, guint32 object,
                                  gconstpointer wanted)
{
    (void)graph;
    guint64 bit = *(const guint64 *)wanted & BIT(object);
    return (struct weight){bit ? 1 : 0, bit};
}

static gboolean leads_to_its_objects(const struct model *model, const struct path *path)
{
    return (path->bytes & ~follow(model, path)) == 0;
}

/* In a tree, a path with one repeat can be read in one way only. So if it allowed one repeat fewer,
 * or lacked one of its fields, it must miss an object. */
static void check_nothing_is_overstated(const struct model *tree, const struct path *path)
{
    struct step *last = NULL;
    for (guint i = 0; i < path->steps->len; i++) {
        if (step_at(path, i)->span && last)
            return;
        last = step_at(path, i)->span ? step_at(path, i) : last;
    }
    if (!last)
        return;
    last->length--;
    g_assert_false(leads_to_its_objects(tree, path));
    last->length++;
    for (struct step *step = last + 1 - last->span; step <= last; step++) {
        for (char *at = step->field; *at; at++) {
            char field = *at;
            *at = '|';
            g_assert_true(field == '|' || !leads_to_its_objects(tree, path));
            *at = field;
        }
    }
}

struct coverage {
    guint lists;
    guint cycles;
    guint tangles;
};

static void note_coverage(struct coverage *coverage, const struct path *path)
{
    for (guint i = 0; i < path->steps->len; i++) {
        if (step_at(path, i)->in_any_order)
            coverage->tangles++;
        else if (step_at(path, i)->span > 1)
            coverage->cycles++;
        else if (step_at(path, i)->span == 1)
            coverage->lists++;
    }
}

static void check_paths(const struct model *model, gboolean is_tree, guint64 wanted,
                        struct coverage *coverage)
{
    struct catalog *catalog = catalog_new();
    struct heap_graph *graph = build(model, catalog);
    struct model shortest = shortest_paths(*model);
    g_autoptr(GPtrArray) paths = group_by_shape(graph, ALL_ROOTS, weigh_as_bit, &wanted);
    for (guint i = 0; i < paths->len; i++) {
        const struct path *path = g_ptr_array_index(paths, i);
        g_assert_true(leads_to_its_objects(&shortest, path));
        g_assert_cmphex(path->bytes & ~wanted, ==, 0);
        wanted &= ~path->bytes;
        if (is_tree)
            check_nothing_is_overstated(model, path);
        note_coverage(coverage, path);
    }
    g_assert_cmphex(wanted, ==, 0);

    struct dominator_tree tree = dominator_tree_new(graph);
    g_autoptr(GPtrArray) holders = largest_holders(graph, &tree);
    for (guint i = 0; i < holders->len; i++) {
        const struct path *path = g_ptr_array_index(holders, i);
        g_assert_true(path->steps->len == 0 || follow(model, path) != 0);
    }
    dominator_tree_clear(&tree);
    heap_graph_free(graph);
    catalog_free(catalog);
}

static void test_random_paths(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(17);
    struct coverage coverage = {0};
    for (int round = 0; round < 600; round++) {
        struct model model = {0};
        grow(&model, random, 1 + below(random, MOST_OBJECTS));
        gboolean is_tree = round % 2 == 0;
        add_references(&model, random, is_tree ? 0 : below(random, 20));
        guint64 wanted = BIT(model.count) - 1;
        if (round % 3 == 1)
            wanted = of_class(&model, class_names[below(random, CLASS_COUNT)]);
        else if (round % 3 == 2)
            wanted &= (guint64)g_rand_int(random) << 32 | g_rand_int(random);
        check_paths(&model, is_tree, wanted, &coverage);
    }
    g_assert_cmpuint(coverage.lists, >, 100);
    g_assert_cmpuint(coverage.cycles, >, 100);
    g_assert_cmpuint(coverage.tangles, >, 100);
}

static guint8 *all_classes(const struct catalog *catalog)
{
    return memset(g_new(guint8, catalog->symbols->len), TRUE, catalog->symbols->len);
}

static void check_growth(const struct model *before, const struct model *after)
{
    struct catalog *catalog = catalog_new();
    struct heap_graph *earlier = build(before, catalog);
    struct heap_graph *later = build(after, catalog);
    struct model shortest = shortest_paths(*after);
    g_autofree guint8 *classes = all_classes(catalog);
    g_autoptr(GPtrArray) paths = paths_that_grew(earlier, later, classes);
    gint64 unexplained[CLASS_COUNT] = {0};
    for (int object = before->count; object < after->count; object++)
        unexplained[after->classes[object]]++;
    for (guint i = 0; i < paths->len; i++) {
        const struct path *path = g_ptr_array_index(paths, i);
        g_assert_cmpuint(path->count, <=, (guint64)__builtin_popcountll(follow(&shortest, path)));
        g_assert_cmpint(path->count_change, >, 0);
        g_assert_cmpint(path->count_change, <=, (gint64)path->count);
        g_assert_cmpint(path->bytes_change, ==, path->count_change * OBJECT_SIZE);
        unexplained[*step_at(path, path->steps->len - 1)->class->name - 'A'] -= path->count_change;
    }
    for (int class = 0; class < CLASS_COUNT; class ++)
        g_assert_cmpint(unexplained[class], ==, 0);
    heap_graph_free(earlier);
    heap_graph_free(later);
    catalog_free(catalog);
}

/* Each shot has references that the other lacks, so paths change in both directions. */
static void test_random_growth(void)
{
    g_autoptr(GRand) random = g_rand_new_with_seed(18);
    for (int round = 0; round < 300; round++) {
        struct model before = {0};
        grow(&before, random, 1 + below(random, MOST_OBJECTS - 10));
        struct model after = before;
        grow(&after, random, before.count + below(random, 10));
        add_references(&before, random, below(random, 6));
        add_references(&after, random, below(random, 6));
        check_growth(&before, &after);
    }
}

/* A static field holds an array through a field of a class, and the array holds a range of Items.
 * Nothing is added if the range is empty. */
struct collection {
    const char *name;
    const char *class;
    guint64 first;
    guint64 count;
};

enum {
    COLLECTION_COUNT = 3
};

/* Of two paths to an Item, that of the earlier collection counts as the shorter. */
static struct heap_graph *build_collections(struct catalog *catalog,
                                            const struct collection *collections)
{
    struct graph_builder *builder = graph_builder_new(catalog);
    guint64 items = 0;
    for (const struct collection *at = collections; at < collections + COLLECTION_COUNT; at++)
        items = MAX(items, at->first + at->count);
    for (guint64 item = 0; item < items; item++)
        graph_builder_object(builder, address_of(item), catalog_symbol(catalog, "Item", ""),
                             OBJECT_SIZE, NULL);
    guint64 next = items;
    for (const struct collection *at = collections; at < collections + COLLECTION_COUNT; at++) {
        if (at->count == 0)
            continue;
        graph_builder_root(builder, (struct heap_root){ROOT_STATIC, NULL, "Test", at->name},
                           address_of(next));
        graph_builder_object(builder, address_of(next++), catalog_symbol(catalog, at->class, ""),
                             OBJECT_SIZE, NULL);
        graph_builder_reference(builder, graph_builder_link(builder, "items"), address_of(next));
        graph_builder_object(builder, address_of(next++), catalog_symbol(catalog, "Item[]", ""),
                             OBJECT_SIZE, NULL);
        for (guint64 item = at->first; item < at->first + at->count; item++)
            graph_builder_reference(builder, 0, address_of(item));
    }
    return graph_builder_finish(builder);
}

static void check_only_leak_grows(const struct collection *before, const struct collection *after,
                                  gint64 expected)
{
    struct catalog *catalog = catalog_new();
    struct heap_graph *earlier = build_collections(catalog, before);
    struct heap_graph *later = build_collections(catalog, after);
    g_autofree guint8 *classes = g_new0(guint8, catalog->symbols->len);
    classes[catalog_symbol(catalog, "Item", "")->index] = TRUE;
    g_autoptr(GPtrArray) paths = paths_that_grew(earlier, later, classes);
    g_assert_cmpuint(paths->len, ==, 1);
    const struct path *path = g_ptr_array_index(paths, 0);
    g_autofree char *text = path_text(path);
    g_assert_cmpstr(text, ==, "static Test.leak -> List.items -> Item[] -> Item");
    g_assert_cmpint(path->count_change, ==, expected);
    heap_graph_free(earlier);
    heap_graph_free(later);
    catalog_free(catalog);
}

/* In both tests of an index, the leak's path ends more like the one that loses the objects. */
static void test_index_appears(void)
{
    check_only_leak_grows((struct collection[COLLECTION_COUNT]){{"cache", "List", 0, 100}},
                          (struct collection[]){{"index", "Set", 0, 60},
                                                {"cache", "List", 0, 100},
                                                {"leak", "List", 100, 30}},
                          30);
}

static void test_index_goes(void)
{
    check_only_leak_grows(
        (struct collection[COLLECTION_COUNT]){{"index", "List", 0, 60}, {"cache", "Set", 0, 100}},
        (struct collection[COLLECTION_COUNT]){{"cache", "Set", 0, 100}, {"leak", "List", 100, 30}},
        30);
}

/* No shot has the objects on both paths. The leak is nearer in size, but ends less alike. */
static void test_move_to_like_path(void)
{
    check_only_leak_grows((struct collection[COLLECTION_COUNT]){{"old", "Set", 0, 100}},
                          (struct collection[]){{"new", "Set", 0, 50},
                                                {"newer", "Set", 50, 50},
                                                {"leak", "List", 100, 100}},
                          100);
}

/* The leak ends more like the path that loses the objects, but is far from it in size. */
static void test_move_by_size(void)
{
    check_only_leak_grows(
        (struct collection[COLLECTION_COUNT]){{"old", "List", 0, 100}},
        (struct collection[COLLECTION_COUNT]){{"leak", "List", 100, 500}, {"new", "Set", 0, 100}},
        500);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/heap-paths/random-graphs", test_random_paths);
    g_test_add_func("/heap-paths/growth-of-random-graphs", test_random_growth);
    g_test_add_func("/heap-paths/index-appears", test_index_appears);
    g_test_add_func("/heap-paths/index-goes", test_index_goes);
    g_test_add_func("/heap-paths/move-to-like-path", test_move_to_like_path);
    g_test_add_func("/heap-paths/move-by-size", test_move_by_size);
    return g_test_run();
}
