#include "decoder/heap/shifts.h"

#include "decoder/model/order.h"

enum {
    COMPARED_HOPS = 8, /* the ends of two shapes are compared no further back */
    SIMILAR_RATIO = 2, /* of two sizes that count as similar, at most */
};

enum direction {
    LOSS = -1,
    GAIN = 1
};

struct ledger {
    struct shapes *shapes;
    struct change *changes;
    guint class_count;
};

/* Takes as much from GAIN as it gives back to LOSS, up to MOST. */
static void offset_amount(gint64 *loss, gint64 *gain, gint64 most)
{
    gint64 amount = MAX(0, MIN(most, MIN(-*loss, *gain)));
    *loss += amount;
    *gain -= amount;
}

static void offset_change(struct change *loss, struct change *gain, struct change most)
{
    offset_amount(&loss->count, &gain->count, most.count);
    offset_amount(&loss->bytes, &gain->bytes, most.bytes);
}

static gboolean has_changed(const struct ledger *ledger, guint32 shape, enum direction direction)
{
    return ledger->changes[shape].bytes * direction > 0;
}

/* Adds to FOUND the shapes that changed in DIRECTION, if one of their class changed in the other.
 */
static void find_opposed(GPtrArray *found, const struct ledger *ledger, enum direction direction)
{
    g_autofree guint8 *is_opposed = g_new0(guint8, ledger->class_count);
    for (guint32 number = 1; number < ledger->shapes->all->len; number++)
        if (has_changed(ledger, number, direction == GAIN ? LOSS : GAIN))
            is_opposed[shapes_at(ledger->shapes, number)->class->index] = TRUE;
    for (guint32 number = 1; number < ledger->shapes->all->len; number++) {
        const struct shape *shape = shapes_at(ledger->shapes, number);
        if (has_changed(ledger, number, direction) && is_opposed[shape->class->index])
            g_ptr_array_add(found, (gpointer)shape);
    }
}

/* Second paths: objects that count in one group, but can be reached in another's shape too. */

struct visit {
    guint32 node;
    guint32 shape;
};

/* Flags for each object. */
enum {
    HAS_SECOND_VISIT = 1,
    IS_OFFSET = 2,
};

/* A search of one shot that follows only paths which can still end in a sought shape. To keep it
 * linear, it visits each object in two shapes at most, of which one may be the object's own. */
struct guided_search {
    const struct ledger *ledger;
    struct grouped_shot shot;
    enum direction sought;
    guint8 *leads_on;      /* by shape */
    guint32 *first_shapes; /* by object */
    guint8 *flags;         /* by object */
    GArray *pending;       /* struct visit */
};

/* Marks the SOUGHT shapes and all that lead to them, and starts at the roots among those. */
static void start_search(struct guided_search *search, GPtrArray *sought)
{
    while (sought->len > 0) {
        const struct shape *shape = g_ptr_array_steal_index(sought, sought->len - 1);
        if (search->leads_on[shape->number])
            continue;
        search->leads_on[shape->number] = TRUE;
        for (const GSList *source = shape->sources; source; source = source->next)
            g_ptr_array_add(sought, source->data);
    }
    const struct heap_graph *graph = search->shot.graph;
    for (guint32 node = graph->object_count; node < graph->top; node++) {
        const struct shape *root =
            g_hash_table_lookup(search->ledger->shapes->roots, graph_root(graph, node));
        if (root && search->leads_on[root->number])
            g_array_append_vals(search->pending, &(struct visit){node, root->number}, 1);
    }
}

static void offset_object(struct guided_search *search, guint32 object, guint32 shape)
{
    if (!has_changed(search->ledger, shape, search->sought) || search->flags[object] & IS_OFFSET)
        return;
    guint32 own = groups_shape_of(search->shot.groups, object);
    gboolean seeks_loss = search->sought == LOSS;
    if (!has_changed(search->ledger, own, seeks_loss ? GAIN : LOSS))
        return;
    struct change *changes = search->ledger->changes;
    offset_change(&changes[seeks_loss ? shape : own], &changes[seeks_loss ? own : shape],
                  (struct change){1, (gint64)graph_size(search->shot.graph, object)});
    search->flags[object] |= IS_OFFSET;
}

static void follow_edge(struct guided_search *search, const struct shape *from, guint32 edge)
{
    const struct heap_graph *graph = search->shot.graph;
    guint32 object = graph->targets[edge];
    if (search->flags[object] & HAS_SECOND_VISIT)
        return;
    const struct transition *transition = shapes_find(
        search->ledger->shapes, from, graph_link(graph, edge), graph_class(graph, object));
    guint32 shape = transition ? transition->to->number : 0;
    if (!search->leads_on[shape] || search->first_shapes[object] == shape)
        return;
    if (search->first_shapes[object])
        search->flags[object] |= HAS_SECOND_VISIT;
    else
        search->first_shapes[object] = shape;
    offset_object(search, object, shape);
    g_array_append_vals(search->pending, &(struct visit){object, shape}, 1);
}

/* Offsets the objects of SHOT that a shape which changed in the SOUGHT direction reaches, while
 * they count in one that changed in the other. */
static void offset_by_second_paths(const struct ledger *ledger, struct grouped_shot shot,
                                   enum direction sought)
{
    g_autoptr(GPtrArray) opposed = g_ptr_array_new();
    find_opposed(opposed, ledger, sought);
    g_autofree guint8 *leads_on = g_new0(guint8, ledger->shapes->all->len);
    g_autofree guint32 *first_shapes = g_new0(guint32, (gsize)shot.graph->top);
    g_autofree guint8 *flags = g_new0(guint8, (gsize)shot.graph->top);
    g_autoptr(GArray) pending = g_array_new(FALSE, FALSE, sizeof(struct visit));
    struct guided_search search = {ledger, shot, sought, leads_on, first_shapes, flags, pending};
    start_search(&search, opposed);
    for (guint i = 0; i < pending->len; i++) {
        struct visit visit = g_array_index(pending, struct visit, i);
        for (guint32 edge = shot.graph->first_edge[visit.node];
             edge < shot.graph->first_edge[visit.node + 1]; edge++)
            follow_edge(&search, shapes_at(ledger->shapes, visit.shape), edge);
    }
}

/* Likeness: where no object is on both paths, a loss goes to the gain whose shape ends most like
 * its own, and among those to the nearest in size. Gains of a similar size are tried first, so that
 * a large move does not swallow a small leak that happens to end like it. */

struct entry {
    guint64 ending; /* the class's index, and under it a hash of the last hops */
    struct change *change;
};

static guint64 ending_of(const struct shape *shape, guint hop_count)
{
    guint64 class = shape->class->index;
    guint32 hash = 0;
    for (; shape->parent && hop_count > 0; shape = shape->parent) {
        if (shape->hop) {
            hash = hash_pointers(GUINT_TO_POINTER(hash), shape->hop, NULL);
            hop_count--;
        }
    }
    return class << 32 | hash;
}

/* Within one ending, the largest loss comes first and the gains last. */
static int compare_entries(gconstpointer a, gconstpointer b)
{
    const struct entry *first = a;
    const struct entry *second = b;
    return first->ending != second->ending ? ASCENDING(first->ending, second->ending)
                                           : ASCENDING(first->change->bytes, second->change->bytes);
}

static gint64 bytes_at(GSequenceIter *place)
{
    return ((const struct change *)g_sequence_get(place))->bytes;
}

static int smaller_first(gconstpointer a, gconstpointer b, gpointer unused)
{
    (void)unused;
    return ASCENDING(((const struct change *)a)->bytes, ((const struct change *)b)->bytes);
}

static GSequenceIter *nearest_gain(GSequence *gains, gint64 bytes)
{
    GSequenceIter *above =
        g_sequence_search(gains, &(struct change){.bytes = bytes}, smaller_first, NULL);
    GSequenceIter *below = g_sequence_iter_prev(above); /* the first one is its own previous */
    return g_sequence_iter_is_end(above) || bytes - bytes_at(below) < bytes_at(above) - bytes
               ? below
               : above;
}

static gboolean are_similar(gint64 first, gint64 second)
{
    return MAX(first, second) / SIMILAR_RATIO <= MIN(first, second);
}

static void offset_by_size(const struct entry *entries, guint count, gboolean only_similar)
{
    if (entries[0].change->bytes >= 0 || entries[count - 1].change->bytes <= 0)
        return;
    g_autoptr(GSequence) gains = g_sequence_new(NULL);
    for (guint i = 0; i < count; i++)
        if (entries[i].change->bytes > 0)
            g_sequence_append(gains, entries[i].change);
    for (guint i = 0; i < count; i++) {
        struct change *loss = entries[i].change;
        while (loss->bytes < 0 && !g_sequence_is_empty(gains)) {
            GSequenceIter *gain = nearest_gain(gains, -loss->bytes);
            if (only_similar && !are_similar(bytes_at(gain), -loss->bytes))
                break;
            offset_change(loss, g_sequence_get(gain), (struct change){G_MAXINT64, G_MAXINT64});
            if (bytes_at(gain) > 0)
                g_sequence_sort_changed(gain, smaller_first, NULL);
            else
                g_sequence_remove(gain);
        }
    }
}

/* Offsets losses and gains whose shapes end in the same HOP_COUNT hops. */
static void offset_by_ending(const struct ledger *ledger, guint hop_count, gboolean only_similar)
{
    g_autoptr(GPtrArray) opposed = g_ptr_array_new();
    find_opposed(opposed, ledger, LOSS);
    find_opposed(opposed, ledger, GAIN);
    g_autoptr(GArray) array = g_array_new(FALSE, FALSE, sizeof(struct entry));
    for (guint i = 0; i < opposed->len; i++) {
        const struct shape *shape = g_ptr_array_index(opposed, i);
        struct entry entry = {ending_of(shape, hop_count), &ledger->changes[shape->number]};
        g_array_append_val(array, entry);
    }
    g_array_sort(array, compare_entries);
    const struct entry *entries = (const struct entry *)(gconstpointer)array->data;
    for (guint first = 0, end = 0; first < array->len; first = end) {
        while (end < array->len && entries[end].ending == entries[first].ending)
            end++;
        offset_by_size(entries + first, end - first, only_similar);
    }
}

struct change *changes_without_shifts(struct shapes *shapes, struct grouped_shot earlier,
                                      struct grouped_shot later)
{
    struct ledger ledger = {shapes, g_new0(struct change, shapes->all->len),
                            later.graph->catalog->symbols->len};
    for (guint32 shape = 1; shape < shapes->all->len; shape++) {
        struct weight before = groups_weight(earlier.groups, shape);
        struct weight after = groups_weight(later.groups, shape);
        ledger.changes[shape] = (struct change){(gint64)(after.count - before.count),
                                                (gint64)(after.bytes - before.bytes)};
    }
    offset_by_second_paths(&ledger, later, LOSS);
    offset_by_second_paths(&ledger, earlier, GAIN);
    for (int only_similar = TRUE; only_similar >= FALSE; only_similar--)
        for (guint hop_count = COMPARED_HOPS + 1; hop_count-- > 0;)
            offset_by_ending(&ledger, hop_count, only_similar);
    return ledger.changes;
}
