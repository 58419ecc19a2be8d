#include "decoder/outputs/json/heap.h"

#include "decoder/outputs/json/parts.h"
#include "decoder/outputs/json/table.h"
#include "decoder/outputs/path_text.h"

static JsonObject *append_class(JsonArray *list, const struct symbol *class, guint64 count,
                                guint64 bytes)
{
    JsonObject *object = json_append_object(list);
    json_set_symbol(object, "class", class);
    json_set_number(object, "count", count);
    json_set_number(object, "bytes", bytes);
    return object;
}

static void describe_shot(JsonObject *object, const struct heap_shot *shot)
{
    json_set_number(object, "number", shot->number);
    json_set_number(object, "time_ns", shot->time_ns);
    json_object_set_boolean_member(object, "complete", shot->whole);
    json_set_number(object, "count", shot->count);
    json_set_number(object, "bytes", shot->bytes);
    json_add_heaps(object, "heaps", shot->heaps, 0);
    JsonArray *pinned = shot->pinned->len > 0 ? json_add_array(object, "pinned_classes") : NULL;
    for (guint i = 0; i < shot->pinned->len; i++) {
        const struct class_total *total = &g_array_index(shot->pinned, struct class_total, i);
        append_class(pinned, total->class, total->count, total->bytes);
    }
}

void json_add_shots(JsonObject *root, const struct shots *shots, guint limit)
{
    JsonArray *list = json_add_array(root, "heapshots");
    for (guint i = 0; i < MIN(shots->list->len, limit); i++) {
        const struct heap_shot *shot = g_ptr_array_index(shots->list, i);
        JsonObject *object = json_append_object(list);
        describe_shot(object, shot);
        JsonArray *classes = json_add_array(object, "classes");
        for (guint j = 0; j < MIN(shot->classes->len, limit); j++) {
            const struct class_total *total = &g_array_index(shot->classes, struct class_total, j);
            append_class(classes, total->class, total->count, total->bytes);
        }
    }
}

static void set_changes(JsonObject *object, gint64 count, gint64 bytes)
{
    json_object_set_int_member(object, "count_change", count);
    json_object_set_int_member(object, "bytes_change", bytes);
}

static void add_classes(JsonObject *root, const struct heap_answer *answer, guint limit)
{
    JsonArray *list = json_add_array(root, "classes");
    for (guint i = 0; i < MIN(answer->classes->len, limit); i++) {
        const struct class_row *row = &g_array_index(answer->classes, struct class_row, i);
        JsonObject *object = append_class(list, row->class, row->count, row->bytes);
        if (answer->question == QUESTION_OVERVIEW)
            json_set_number(object, "retained_bytes", row->retained_bytes);
        if (answer->earlier)
            set_changes(object, row->count_change, row->bytes_change);
    }
}

static void add_root(JsonObject *parent, const char *key, const struct heap_root *root)
{
    JsonObject *object = json_add_object(parent, key);
    json_object_set_string_member(object, "kind", root_kind_names[root->kind]);
    g_autofree char *name = g_strconcat(root->owner, *root->owner ? "." : "", root->name, NULL);
    json_object_set_string_member(object, "name", name);
    g_autofree char *thread = root->thread ? thread_label(root->thread) : NULL;
    if (thread)
        json_object_set_string_member(object, "thread", thread);
}

static void add_steps(JsonObject *parent, const GArray *steps)
{
    JsonArray *list = json_add_array(parent, "steps");
    for (guint i = 0; i < steps->len; i++) {
        const struct step *step = &g_array_index(steps, struct step, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "class", step->class->name);
        json_object_set_string_member(object, "field", step->field);
        if (step->link && step->link->static_field)
            add_root(object, "static_field", step->link->static_field);
        if (step->in_any_order)
            json_object_set_boolean_member(object, "any_order", TRUE);
        if (step->link && step->link->table.class)
            json_object_set_boolean_member(object, "weak_table_key", TRUE);
        if (step->span) {
            json_set_number(object, "length", step->length);
            json_set_number(object, "span", step->span);
        }
    }
}

static void add_paths(JsonObject *root, const struct heap_answer *answer, guint limit)
{
    gboolean are_holders = answer->question == QUESTION_OVERVIEW;
    JsonArray *list = json_add_array(root, are_holders ? "holders" : "paths");
    JsonArray *further =
        answer->question == QUESTION_WHY ? json_add_array(root, "other_paths") : NULL;
    for (guint i = 0; i < answer->paths->len; i++) {
        const struct path *path = g_ptr_array_index(answer->paths, i);
        if (i >= limit && !path->is_alternative)
            continue;
        JsonObject *object = json_append_object(path->is_alternative ? further : list);
        g_autofree char *text = path_text(path);
        json_object_set_string_member(object, "path", text);
        json_set_number(object, "count", path->count);
        json_set_number(object, are_holders ? "retained_bytes" : "bytes", path->bytes);
        if (answer->question == QUESTION_DIFF)
            set_changes(object, path->count_change, path->bytes_change);
        if (are_holders)
            json_object_set_boolean_member(object, "shared", path->is_shared);
        add_root(object, "root", path->root);
        add_steps(object, path->steps);
    }
}

static void add_origins(JsonObject *root, const struct heap_answer *answer,
                        const struct catalog *catalog, guint limit)
{
    struct topic layout = topics[TOPIC_ALLOCATIONS];
    layout.flags |= TOPIC_STACKS_IN_JSON;
    json_append_table(json_add_array(root, "allocated_by"), &layout, answer->origins, NULL, catalog,
                      limit);
}

void print_json_heap(FILE *out, const struct profile *profile, const struct heap_answer *answer,
                     const GPtrArray *nearest, const struct report_view *view)
{
    g_autoptr(JsonObject) root = json_object_new();
    json_add_caveats(root, profile);
    describe_shot(json_add_object(root, "shot"), answer->shot);
    if (answer->earlier)
        describe_shot(json_add_object(root, "earlier_shot"), answer->earlier);
    add_classes(root, answer, view->rows);
    add_paths(root, answer, view->rows);
    if (answer->question == QUESTION_OVERVIEW)
        json_add_shots(root, profile->shots, view->rows);
    else
        add_origins(root, answer, profile->catalog, view->rows);
    JsonArray *names = nearest ? json_add_array(root, "nearest") : NULL;
    for (guint i = 0; nearest && i < nearest->len; i++)
        json_array_add_string_element(names,
                                      ((const struct symbol *)g_ptr_array_index(nearest, i))->name);
    json_print(out, root);
}
