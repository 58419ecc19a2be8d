#include "decoder/heap/shots.h"

#include "decoder/heap/graph_builder.h"
#include "decoder/model/namesakes.h"
#include "decoder/model/order.h"

#include <string.h>

/* A class as the shot that is being read describes it. */
struct shot_class {
    struct class_total total;
    struct class_total pinned;
    guint64 size;
    guint64 first_element;
    guint64 element_size;
    GHashTable *links; /* from a field's offset to its link's number + 1; null without fields */
};

/* The state of the shot whose events are being read. */
struct open_shot {
    struct heap_shot *shot;
    const struct thread *stream;
    guint64 number_in_log;
    GArray *classes; /* struct shot_class */
    guint class;     /* the index of the last object's class */
    guint64 address; /* of the last object */
    guint64 size;
    enum heap heap;
    GHashTable *loader_statics; /* from a field's place to its link's number; null without any */
    guint32 loader_link;        /* 0 until it is needed */
    gboolean damaged;
};

static void free_shot(gpointer data)
{
    struct heap_shot *shot = data;
    g_clear_pointer(&shot->builder, graph_builder_free);
    g_clear_pointer(&shot->graph, heap_graph_free);
    g_array_unref(shot->classes);
    g_array_unref(shot->pinned);
    g_free(shot);
}

struct shots *shots_new(struct catalog *catalog)
{
    struct shots *shots = g_new0(struct shots, 1);
    shots->catalog = catalog;
    shots->list = g_ptr_array_new_with_free_func(free_shot);
    return shots;
}

static int heavier_first(gconstpointer a, gconstpointer b)
{
    const struct class_total *first = a;
    const struct class_total *second = b;
    int order = DESCENDING(first->bytes, second->bytes);
    return order ? order : symbol_compare(first->class, second->class);
}

/* Adds up the totals by symbol, because a shot describes a class once for each domain that uses
 * it. */
static void sum_classes(const struct open_shot *open, gboolean pinned)
{
    GArray *totals = pinned ? open->shot->pinned : open->shot->classes;
    g_autoptr(GHashTable) row_numbers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < open->classes->len; i++) {
        const struct shot_class *class = &g_array_index(open->classes, struct shot_class, i);
        const struct class_total *part = pinned ? &class->pinned : &class->total;
        guint row_number = GPOINTER_TO_UINT(g_hash_table_lookup(row_numbers, part->class));
        if (row_number) {
            g_array_index(totals, struct class_total, row_number - 1).count += part->count;
            g_array_index(totals, struct class_total, row_number - 1).bytes += part->bytes;
        } else if (part->count > 0) {
            g_array_append_val(totals, *part);
            g_hash_table_insert(row_numbers, (gpointer)part->class, GUINT_TO_POINTER(totals->len));
        }
    }
    g_array_sort(totals, heavier_first);
}

static void close_shot(struct shots *shots, gboolean whole)
{
    g_autofree struct open_shot *open = g_steal_pointer(&shots->open);
    if (!open)
        return;
    open->shot->whole = whole && !open->damaged;
    sum_classes(open, FALSE);
    sum_classes(open, TRUE);
    g_array_unref(open->classes);
    g_clear_pointer(&open->loader_statics, g_hash_table_unref);
}

void shots_end_recording(struct shots *shots)
{
    close_shot(shots, FALSE);
}

void shots_free(struct shots *shots)
{
    close_shot(shots, FALSE);
    g_ptr_array_unref(shots->list);
    g_free(shots);
}

static void clear_class(gpointer data)
{
    g_clear_pointer(&((struct shot_class *)data)->links, g_hash_table_unref);
}

static gboolean wants_graph(const struct shots *shots, guint number)
{
    return shots->with_graph[0] == number || shots->with_graph[1] == number;
}

static void open_shot(struct shots *shots, const struct event *event)
{
    struct heap_shot *previous = shots_find(shots, LAST_SHOT);
    if (previous && !wants_graph(shots, previous->number))
        g_clear_pointer(&previous->builder, graph_builder_free);

    struct heap_shot *shot = g_new(struct heap_shot, 1);
    *shot = (struct heap_shot){.number = shots->list->len + 1,
                               .recording = event->recording,
                               .time_ns = event->time_ns,
                               .classes = g_array_new(FALSE, FALSE, sizeof(struct class_total)),
                               .pinned = g_array_new(FALSE, FALSE, sizeof(struct class_total))};
    g_ptr_array_add(shots->list, shot);
    struct open_shot *open = g_new(struct open_shot, 1);
    shots->open = open;
    *open = (struct open_shot){.shot = shot,
                               .stream = event->thread,
                               .number_in_log = event->as.gc_begin.shot,
                               .classes = g_array_new(FALSE, FALSE, sizeof(struct shot_class))};
    g_array_set_clear_func(open->classes, clear_class);
    if (wants_graph(shots, shot->number) || wants_graph(shots, LAST_SHOT))
        shot->builder = graph_builder_new(shots->catalog);
}

/* If a second collection begins in the same pause before the shot has any object, it replaces the
 * shot that the first one opened. */
static void begin_collection(struct shots *shots, const struct event *event)
{
    gboolean superseded = shots->open && shots->open->shot->count == 0 && !shots->open->damaged &&
                          shots->open->number_in_log == event->as.gc_begin.shot;
    close_shot(shots, FALSE);
    if (superseded)
        g_ptr_array_set_size(shots->list, (gint)shots->list->len - 1);
    if (event->as.gc_begin.shot)
        open_shot(shots, event);
    if (event->as.gc_begin.with_roots) {
        shots->collections_with_roots++;
        memset(shots->roots, 0, sizeof shots->roots);
    }
}

static struct heap_root describe_root(guint64 kind, const struct thread *thread, const char *owner,
                                      const char *name)
{
    return (struct heap_root){kind < ROOT_KIND_COUNT ? (enum root_kind)kind : ROOT_RUNTIME,
                              thread->id ? thread : NULL, owner, name};
}

static void take_root(struct shots *shots, const struct event *event)
{
    const __typeof__(event->as.root) *given = &event->as.root;
    struct heap_root root = describe_root(given->kind, given->thread, given->owner, given->name);
    shots->roots[root.kind]++;
    if (shots->open && shots->open->shot->builder)
        graph_builder_root(shots->open->shot->builder, root, given->object);
}

static void take_loader_static(struct open_shot *open, const struct event *event)
{
    const __typeof__(event->as.loader_static) *given = &event->as.loader_static;
    if (!open->shot->builder)
        return;
    if (!open->loader_statics)
        open->loader_statics = g_hash_table_new(NULL, NULL);
    guint32 link = graph_builder_static_link(
        open->shot->builder, describe_root(given->kind, given->thread, given->owner, given->name));
    g_hash_table_insert(open->loader_statics, GSIZE_TO_POINTER(given->place),
                        GUINT_TO_POINTER(link));
}

static void take_class(struct open_shot *open, struct catalog *catalog, const struct event *event)
{
    const __typeof__(event->as.shot_class) *given = &event->as.shot_class;
    struct image image = {.name = catalog_text(catalog, given->assembly),
                          .mvid = catalog_text(catalog, given->mvid)};
    struct class_total none = {
        namesakes_symbol(catalog, &(struct definition){given->name, &image, 0, ""}), 0, 0};
    struct shot_class class = {.total = none,
                               .pinned = none,
                               .size = given->size,
                               .first_element = given->first_element,
                               .element_size = given->element_size};
    g_array_append_val(open->classes, class);
}

static guint32 set_field_name(struct open_shot *open, struct shot_class *class, guint64 offset,
                              const char *name)
{
    guint32 link = graph_builder_link(open->shot->builder, name);
    if (!class->links)
        class->links = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(class->links, GSIZE_TO_POINTER(offset), GUINT_TO_POINTER(link + 1));
    return link;
}

static void take_field(struct open_shot *open, const struct event *event)
{
    if (open->shot->builder && open->classes->len > 0)
        set_field_name(open,
                       &g_array_index(open->classes, struct shot_class, open->classes->len - 1),
                       event->as.shot_field.offset, event->as.shot_field.name);
}

/* Returns false if the object's class is not known, or the graph is full. */
static gboolean take_object(struct open_shot *open, const struct event *event)
{
    const __typeof__(event->as.object) *object = &event->as.object;
    if (object->class >= open->classes->len)
        return FALSE;
    open->class = (guint)object->class;
    struct shot_class *class = &g_array_index(open->classes, struct shot_class, open->class);
    struct heap_shot *shot = open->shot;
    guint64 size = object->size ? object->size : class->size;
    class->total.count++;
    class->total.bytes += size;
    if (open->heap == HEAP_PINNED) {
        class->pinned.count++;
        class->pinned.bytes += size;
    }
    open->address = object->address;
    open->size = size;
    shot->count++;
    shot->bytes += size;
    shot->heaps[open->heap] += size;
    if (!shot->builder)
        return TRUE;
    return graph_builder_object(shot->builder, object->address, class->total.class, size,
                                object->origin ? object->origin->stack : NULL);
}

/* Returns the link for the field at OFFSET. A field without a name is named after its offset. */
static guint32 link_at_offset(struct open_shot *open, struct shot_class *class, guint64 offset)
{
    gpointer stored =
        class->links ? g_hash_table_lookup(class->links, GSIZE_TO_POINTER(offset)) : NULL;
    if (stored)
        return GPOINTER_TO_UINT(stored) - 1;
    g_autofree char *name = g_strdup_printf("+0x%" G_GINT64_MODIFIER "x", offset);
    return set_field_name(open, class, offset, name);
}

static guint32 loader_static_at(const struct open_shot *open, guint64 place)
{
    return GPOINTER_TO_UINT(g_hash_table_lookup(open->loader_statics, GSIZE_TO_POINTER(place)));
}

/* Returns the link by which the last object holds TARGET at OFFSET. */
static guint32 link_of_reference(struct open_shot *open, guint64 offset, guint64 target)
{
    if (offset >= open->size) {
        if (!open->loader_link)
            open->loader_link = graph_builder_link(open->shot->builder, "(loader of its class)");
        return open->loader_link;
    }
    struct shot_class *class = &g_array_index(open->classes, struct shot_class, open->class);
    if (!class->element_size)
        return link_at_offset(open, class, offset);
    if (open->loader_statics) {
        guint32 link = loader_static_at(open, open->address + offset);
        link = link ? link : loader_static_at(open, target); /* a structure is in a box */
        if (link)
            return link;
    }
    return link_at_offset(open, class, (offset - class->first_element) % class->element_size);
}

/* Returns false if no object came before the reference, or the graph is full. */
static gboolean take_reference(struct open_shot *open, const struct event *event)
{
    if (open->shot->count == 0)
        return FALSE;
    if (!open->shot->builder)
        return TRUE;
    const __typeof__(event->as.reference) *reference = &event->as.reference;
    return graph_builder_reference(open->shot->builder,
                                   link_of_reference(open, reference->offset, reference->target),
                                   reference->target);
}

static void take_into_shot(struct shots *shots, const struct event *event)
{
    struct open_shot *open = shots->open;
    switch (event->code) {
    case EVENT_object:
        open->damaged = !take_object(open, event);
        break;
    case EVENT_reference:
        open->damaged = !take_reference(open, event);
        break;
    case EVENT_shot_class:
        take_class(open, shots->catalog, event);
        break;
    case EVENT_shot_field:
        take_field(open, event);
        break;
    case EVENT_loader_static:
        take_loader_static(open, event);
        break;
    case EVENT_shot_heap:
        open->heap = (enum heap)MIN(event->as.shot_heap.heap, HEAP_COUNT - 1);
        break;
    case EVENT_dependent:
        if (open->shot->builder)
            graph_builder_entry(open->shot->builder, event->as.dependent.key,
                                event->as.dependent.value, !event->as.dependent.without_table);
        break;
    case EVENT_shot_end:
        close_shot(shots, event->as.shot_end.whole != 0);
        break;
    default: /* a gap in the stream */
        open->damaged = TRUE;
    }
}

void shots_take(struct shots *shots, const struct event *event)
{
    if (event->code == EVENT_gc_begin)
        begin_collection(shots, event);
    else if (event->code == EVENT_root)
        take_root(shots, event);
    else if (event->code == EVENT_move)
        shots->moves++;
    else if (shots->open && !shots->open->damaged && event->thread == shots->open->stream)
        take_into_shot(shots, event);
}

struct heap_shot *shots_find(const struct shots *shots, guint number)
{
    if (number == LAST_SHOT)
        number = shots->list->len;
    if (number < 1 || number > shots->list->len)
        return NULL;
    return g_ptr_array_index(shots->list, number - 1);
}

const struct heap_graph *heap_shot_graph(struct heap_shot *shot)
{
    if (shot->builder)
        shot->graph = graph_builder_finish(g_steal_pointer(&shot->builder));
    return shot->graph;
}
