#include "decoder/outputs/json/parts.h"

#include "decoder/analyses/caveats.h"
#include "decoder/analyses/ranking.h"

static void add_mismatches(JsonArray *list, const GArray *mismatches)
{
    for (guint i = 0; i < mismatches->len; i++) {
        const struct mismatch *mismatch = &g_array_index(mismatches, struct mismatch, i);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "image", mismatch->image->path);
        json_object_set_string_member(object, "image_identity", mismatch->image_identity);
        json_object_set_string_member(object, "file", mismatch->file);
        json_object_set_string_member(object, "file_identity", mismatch->file_identity);
    }
}

void json_add_caveats(JsonObject *root, const struct profile *profile)
{
    json_object_set_boolean_member(root, "complete", profile_is_complete(profile));
    json_set_texts(root, "problems", profile_problems(profile));
    json_set_texts(root, "notes", profile_notes(profile));
    JsonArray *list = json_add_array(root, "symbol_mismatches");
    for (guint i = 0; i < profile->recordings->len; i++)
        add_mismatches(
            list,
            ((const struct recording *)g_ptr_array_index(profile->recordings, i))->mismatches);
}

void json_set_location(JsonObject *object, const struct location *location)
{
    if (!location)
        return;
    json_object_set_string_member(object, "file", location->file);
    json_set_number(object, "line", location->line);
}

void json_set_symbol(JsonObject *object, const char *key, const struct symbol *symbol)
{
    json_object_set_string_member(object, key, symbol->name);
    json_object_set_string_member(object, "assembly", symbol->assembly);
}

void json_add_heaps(JsonObject *object, const char *key, const guint64 heaps[HEAP_COUNT],
                    guint64 omitted)
{
    JsonObject *sizes = json_add_object(object, key);
    for (int heap = 0; heap < HEAP_COUNT; heap++)
        if (heaps[heap] != omitted)
            json_set_number(sizes, heap_names[heap], heaps[heap]);
}

void json_add_frames(JsonObject *object, const struct stack *stack)
{
    JsonArray *frames = json_add_array(object, "frames");
    gboolean has_lines = FALSE;
    for (const struct stack *frame = stack; frame->method; frame = frame->parent) {
        json_array_add_string_element(frames, frame->method->name);
        has_lines |= stack_place(frame) != NULL;
    }
    JsonArray *places = has_lines ? json_add_array(object, "locations") : NULL;
    for (; places && stack->method; stack = stack->parent)
        json_set_location(json_append_object(places), stack_place(stack));
}

static void set_amounts(JsonObject *object, const struct amounts *amounts, enum measure by)
{
    json_set_number(object, "count", amounts->of[MEASURE_COUNT]);
    if (by == MEASURE_BYTES)
        json_set_number(object, "bytes", amounts->of[MEASURE_BYTES]);
}

void json_append_classes_with_stacks(JsonArray *list, const struct tally *tally,
                                     const struct catalog *catalog, enum measure by, guint limit)
{
    g_autoptr(GPtrArray) rows = rank_classes(tally, catalog, by);
    for (guint i = 0; i < MIN(rows->len, limit); i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        JsonObject *object = json_append_object(list);
        json_set_symbol(object, "class", row->symbol);
        set_amounts(object, &row->self, by);
        JsonArray *stacks = json_add_array(object, "stacks");
        g_autoptr(GPtrArray) groups = rank_stacks(row, G_MAXUINT, by);
        for (guint j = 0; j < MIN(groups->len, limit); j++) {
            const struct stack_group *group = g_ptr_array_index(groups, j);
            JsonObject *stack = json_append_object(stacks);
            set_amounts(stack, &group->amounts, by);
            json_add_frames(stack, group->stack);
        }
    }
}
