#include "decoder/outputs/json/parts.h"

#include "decoder/analyses/caveats.h"

const char *const json_measure_names[MEASURE_LIMIT] = {"count", "bytes", "ns"};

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
    if (symbol->source_name != symbol->name) {
        g_autofree char *source_key = g_strconcat("source_", key, NULL);
        json_object_set_string_member(object, source_key, symbol->source_name);
    }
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
    gboolean has_generated = FALSE;
    for (const struct stack *frame = stack; frame->method; frame = frame->parent) {
        json_array_add_string_element(frames, frame->method->name);
        has_lines |= stack_place(frame) != NULL;
        has_generated |= frame->method->source_name != frame->method->name;
    }
    JsonArray *names = has_generated ? json_add_array(object, "source_frames") : NULL;
    for (const struct stack *frame = stack; names && frame->method; frame = frame->parent)
        json_array_add_string_element(names, frame->method->source_name);
    JsonArray *places = has_lines ? json_add_array(object, "locations") : NULL;
    for (; places && stack->method; stack = stack->parent)
        json_set_location(json_append_object(places), stack_place(stack));
}

void json_add_named_values(JsonObject *parent, const char *key, const GArray *values)
{
    JsonObject *object = json_add_object(parent, key);
    for (guint i = 0; i < values->len; i++) {
        const struct named_value *item = &g_array_index(values, struct named_value, i);
        const char *earlier = json_object_get_string_member_with_default(object, item->name, NULL);
        g_autofree char *joined = earlier ? g_strjoin(",", earlier, item->value, NULL) : NULL;
        json_object_set_string_member(object, item->name, joined ? joined : item->value);
    }
}
