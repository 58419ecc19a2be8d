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

/* Removes each <...> that follows a name. One that begins a name was made by a compiler. A name
 * with a bracket that is never closed stays whole. */
static void drop_generic_arguments(char *name)
{
    g_autofree char *shorter = g_strdup(name);
    char *to = shorter;
    int depth = 0;
    for (const char *at = name; *at; at++) {
        if (*at == '<' && (depth > 0 || (to > shorter && !strchr(":/.< ", to[-1]))))
            depth++;
        else if (depth > 0)
            depth -= *at == '>';
        else if (*at == '`' && g_ascii_isdigit(at[1]))
            at += strspn(at + 1, "0123456789");
        else
            *to++ = *at;
    }
    *to = '\0';
    if (depth == 0)
        memcpy(name, shorter, strlen(shorter) + 1);
}

char *name_without_namespace(const struct symbol *method)
{
    static const char dynamic[] = "(wrapper dynamic-method) object:";
    g_autofree char *name = name_without_parameters(method);
    if (method->kind == SYMBOL_NATIVE)
        return g_steal_pointer(&name);
    drop_generic_arguments(name);
    const char *type = g_str_has_prefix(name, dynamic) ? name + strlen(dynamic) : name;
    for (const char *at = name; *at && !strchr(":/([ ", *at); at++)
        if (*at == '.')
            type = at + 1;
    return g_strdup(type);
}

static void append_file_and_line(GString *out, const struct location *location, const char *also)
{
    const char *name = location->file;
    for (const char *at = name; *at; at++) /* it may have been compiled on Windows */
        if (*at == '/' || *at == '\\')
            name = at + 1;
    append_escaped(out, name, also);
    g_string_append_printf(out, ":%" PRIu64, location->line);
}

void append_location(GString *out, const struct location *location, const char *also)
{
    if (location)
        append_file_and_line(g_string_append(out, " at "), location, also);
}

void append_whereabouts(GString *out, const struct symbol *method, const struct location *line)
{
    if (line) {
        append_file_and_line(g_string_append(out, " ("), line, "");
        g_string_append_c(out, ')');
    } else if (method->kind == SYMBOL_NATIVE) {
        g_string_append_printf(out, " (%s)", method->assembly);
    } else {
        append_start(out, method);
    }
}

void append_method_at(GString *out, const struct symbol *method, const struct location *line)
{
    g_autofree char *name = name_without_parameters(method);
    append_whereabouts(g_string_append(out, name), method, line);
}

void append_start(GString *out, const struct symbol *method)
{
    if (!method->start)
        return;
    g_string_append(out, " (starts");
    append_location(out, method->start, "");
    g_string_append_c(out, ')');
}
