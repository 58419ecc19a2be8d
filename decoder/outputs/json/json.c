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

/* JSON-GLib leaves U+001F bare, which is not JSON, and the C1 controls, which terminals obey. In
 * UTF-8 those are C2 80 to C2 9F. */
static gboolean is_bare_control(const char *at)
{
    const guchar *bytes = (const guchar *)at;
    return bytes[0] == 0x1F || (bytes[0] == 0xC2 && bytes[1] >= 0x80 && bytes[1] <= 0x9F);
}

/* Takes over NODE. */
static char *to_safe_text(JsonNode *node, gboolean pretty)
{
    g_autofree char *text = json_to_string(node, pretty);
    GString *safe = g_string_sized_new(strlen(text));
    const char *plain = text; /* the start of what is not copied yet */
    for (const char *at = text; *at; at++) {
        if (!is_bare_control(at))
            continue;
        g_string_append_len(safe, plain, at - plain);
        g_string_append_printf(safe, "\\u%04x", g_utf8_get_char(at));
        plain = g_utf8_next_char(at);
    }
    g_string_append(safe, plain);
    json_node_unref(node);
    return g_string_free(safe, FALSE);
}

char *json_quote(const char *text)
{
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    return to_safe_text(json_node_init_string(json_node_alloc(), valid), FALSE);
}

void json_print(FILE *out, JsonObject *root)
{
    g_autofree char *text = to_safe_text(json_node_init_object(json_node_alloc(), root), TRUE);
    fputs(text, out);
    fputc('\n', out);
}
