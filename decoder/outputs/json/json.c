#include "decoder/outputs/json/json.h"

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

/* JSON-GLib leaves U+001F bare, which is not JSON, and the C1 controls, which terminals obey. */
static char *spell(JsonNode *node, gboolean pretty)
{
    g_autofree char *text = json_to_string(node, pretty);
    GString *safe = g_string_sized_new(strlen(text));
    for (const char *at = text; *at; at++) {
        gunichar character = (guchar)*at == 0xC2 ? g_utf8_get_char(at) : (guchar)*at;
        if (*at == 0x1F || ((guchar)*at == 0xC2 && g_unichar_iscntrl(character))) {
            g_string_append_printf(safe, "\\u%04x", character);
            at = g_utf8_next_char(at) - 1;
        } else {
            g_string_append_c(safe, *at);
        }
    }
    json_node_unref(node);
    return g_string_free(safe, FALSE);
}

char *json_quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return spell(json_node_init_string(json_node_alloc(), valid), FALSE);
}

void json_print(FILE *out, JsonObject *root)
{
    g_autofree char *text = spell(json_node_init_object(json_node_alloc(), root), TRUE);
    fputs(text, out);
    fputc('\n', out);
}
