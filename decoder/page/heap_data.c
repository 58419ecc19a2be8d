#include "decoder/page/heap_data.h"

#include "decoder/analyses/absence.h"
#include "decoder/heap/answers.h"
#include "decoder/heap/why.h"
#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/path_text.h"
#include "decoder/page/allocator_data.h"

enum {
    CLASS_LIMIT = 500,
    EARLIER_ROW_LIMIT = 20000, /* for all shots but the last together */
    EXPLAINED_CLASSES = 15,    /* each takes a walk of the heap */
    PATH_LIMIT = 8
};

static void add_paths(JsonObject *parent, const char *key, const GPtrArray *paths)
{
    JsonObject *group = json_add_object(parent, key);
    json_set_number(group, "count", paths->len);
    JsonArray *list = json_add_array(group, "first");
    for (guint i = 0; i < MIN(paths->len, PATH_LIMIT); i++) {
        const struct path *path = g_ptr_array_index(paths, i);
        JsonObject *object = json_append_object(list);
        json_set_texts(object, "words", path_words(path));
        json_set_number(object, "count", path->count);
        json_set_number(object, "bytes", path->bytes);
        json_object_set_int_member(object, "bytes_change", path->bytes_change);
    }
}

static void explain_class(JsonObject *object, struct heap_shot *shot, const struct symbol *class)
{
    const struct heap_graph *graph = heap_shot_graph(shot);
    g_autofree guint8 *classes = g_new0(guint8, graph->catalog->symbols->len);
    classes[class->index] = TRUE;
    g_autoptr(GPtrArray) paths = paths_to_classes(graph, classes);
    add_paths(object, "paths", paths);
}

/* LISTED is the set of the classes that the page has in any shot. */
static JsonObject *append_class(JsonArray *list, const struct class_row *row, GHashTable *listed)
{
    g_hash_table_add(listed, (gpointer)row->class);
    JsonObject *object = json_append_object(list);
    json_object_set_string_member(object, "name", row->class->distinct_name);
    json_object_set_string_member(object, "assembly", row->class->assembly);
    json_set_number(object, "count", row->count);
    json_set_number(object, "bytes", row->bytes);
    json_object_set_int_member(object, "count_change", row->count_change);
    json_object_set_int_member(object, "bytes_change", row->bytes_change);
    return object;
}

static void describe_earlier_shot(JsonObject *object, const struct shots *shots,
                                  const struct heap_shot *shot, GHashTable *listed)
{
    g_autoptr(GArray) rows = compare_shots(previous_shot(shots, shot), shot);
    sort_class_rows(rows, BY_BYTES);
    guint limit = CLAMP(EARLIER_ROW_LIMIT / shots->list->len, 1, CLASS_LIMIT);
    JsonArray *classes = json_add_array(object, "classes");
    for (guint i = 0; i < MIN(shot->classes->len, limit); i++)
        append_class(classes, &g_array_index(rows, struct class_row, i), listed);
}

static void describe_last_shot(JsonObject *object, const struct shots *shots,
                               struct heap_shot *last, GHashTable *listed)
{
    struct heap_answer overview = answer_overview(shots, last, BY_RETAINED);
    add_paths(object, "holders", overview.paths);
    JsonArray *classes = json_add_array(object, "classes");
    for (guint i = 0; i < MIN(overview.classes->len, CLASS_LIMIT); i++) {
        const struct class_row *row = &g_array_index(overview.classes, struct class_row, i);
        JsonObject *class = append_class(classes, row, listed);
        json_set_number(class, "retained", row->retained_bytes);
        if (i < EXPLAINED_CLASSES)
            explain_class(class, last, row->class);
    }
    add_allocators(object, "allocators", overview.origins, listed, shots->catalog);
    heap_answer_clear(&overview);

    struct heap_shot *first = shots_find(shots, 1);
    if (first != last && first->recording == last->recording) {
        struct heap_answer growth = answer_diff(first, last, NULL);
        add_paths(object, "grown", growth.paths);
        heap_answer_clear(&growth);
    }
}

void add_heap_data(JsonObject *root, const struct profile *profile)
{
    const struct shots *shots = profile->shots;
    g_autoptr(GHashTable) listed = g_hash_table_new(NULL, NULL);
    JsonArray *list = json_add_array(root, "shots");
    for (guint i = 0; i < shots->list->len; i++) {
        struct heap_shot *shot = g_ptr_array_index(shots->list, i);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "time_ns", shot->time_ns);
        json_set_number(object, "count", shot->count);
        json_set_number(object, "bytes", shot->bytes);
        json_set_number(object, "pinned_bytes", shot->heaps[HEAP_PINNED]);
        json_set_number(object, "class_count", shot->classes->len);
        json_object_set_boolean_member(object, "has_previous", previous_shot(shots, shot) != NULL);
        if (i + 1 < shots->list->len)
            describe_earlier_shot(object, shots, shot, listed);
        else
            describe_last_shot(object, shots, shot, listed);
    }
    add_allocators(root, "allocators", profile->tallies[TOPIC_ALLOCATIONS], listed,
                   profile->catalog);
    struct heap_shot *last = shots_find(shots, LAST_SHOT);
    if (last && !heap_shot_graph(last)->origins)
        json_object_set_string_member(root, "origins_advice", explain_no_origins(last->recording));
}
