#include "decoder/outputs/names.h"

#include "decoder/outputs/escape.h"

#include <inttypes.h>
#include <string.h>

char *name_without_parameters(const struct symbol *method)
{
    char *name = g_strdup(method->source_name);
    char *colon = strchr(name, ':');
    char *parameters = colon ? strstr(colon, " (") : NULL;
    if (parameters) /* the label comes after the parameters, so it fits */
        g_stpcpy(parameters, symbol_label(method));
    return name;
}

void append_location(GString *out, const struct location *location, const char *also)
{
    if (!location)
        return;
    const char *name = location->file;
    for (const char *at = name; *at; at++) /* it may have been compiled on Windows */
        if (*at == '/' || *at == '\\')
            name = at + 1;
    g_string_append(out, " at ");
    append_escaped(out, name, also);
    g_string_append_printf(out, ":%" PRIu64, location->line);
}

void append_start(GString *out, const struct symbol *method)
{
    if (!method->start)
        return;
    g_string_append(out, " (starts");
    append_location(out, method->start, "");
    g_string_append_c(out, ')');
}
