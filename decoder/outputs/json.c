#include "decoder/outputs/json.h"

JsonArray *json_add_array(JsonObject *parent, const char *key)
{
    JsonArray *array = json_array_new();
    json_object_set_array_member(parent, key, array);
    return array;
}

JsonObject *json_add_object(JsonObject *parent, const char *key)
{
    JsonObject *object = json_object_new();
    json_object_set_object_member(parent, key, object);
    return object;
}

JsonObject *json_append_object(JsonArray *parent)
{
    JsonObject *object = json_object_new();
    json_array_add_object_element(parent, object);
    return object;
}

void json_set_number(JsonObject *object, const char *key, guint64 number)
{
    json_object_set_int_member(object, key, (gint64)MIN(number, G_MAXINT64));
}

void json_set_texts(JsonObject *object, const char *key, GPtrArray *texts)
{
    JsonArray *array = json_add_array(object, key);
    for (guint i = 0; i < texts->len; i++)
        json_array_add_string_element(array, g_ptr_array_index(texts, i));
    g_ptr_array_unref(texts);
}

void json_print(FILE *out, JsonObject *root)
{
    g_autoptr(JsonNode) node = json_node_init_object(json_node_alloc(), root);
    g_autofree char *text = json_to_string(node, TRUE);
    /* JSON-GLib leaves U+001F bare, which is not JSON, and the C1 controls, which terminals obey.
     */
    for (const char *at = text; *at; at++) {
        gunichar character = (guchar)*at == 0xC2 ? g_utf8_get_char(at) : (guchar)*at;
        if (*at == 0x1F || ((guchar)*at == 0xC2 && g_unichar_iscntrl(character))) {
            fprintf(out, "\\u%04x", character);
            at = g_utf8_next_char(at) - 1;
        } else {
            putc_unlocked(*at, out);
        }
    }
    fputc('\n', out);
}
