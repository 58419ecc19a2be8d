/* Short forms over JSON-GLib, for the outputs that write JSON. */
#ifndef DECODER_OUTPUTS_JSON_JSON_H
#define DECODER_OUTPUTS_JSON_JSON_H

#include <json-glib/json-glib.h>
#include <stdio.h>

/* Each adds a new, empty container, which its parent owns. */
JsonArray *json_add_array(JsonObject *parent, const char *key);
JsonObject *json_add_object(JsonObject *parent, const char *key);
JsonObject *json_append_object(JsonArray *parent);

void json_set_number(JsonObject *object, const char *key, guint64 number);

/* Takes over TEXTS. */
void json_set_texts(JsonObject *object, const char *key, GPtrArray *texts);

void json_print(FILE *out, JsonObject *root);

/* TEXT as a JSON string, for outputs too large to build as a tree. The caller frees it. */
char *json_quote(const char *text);

#endif
