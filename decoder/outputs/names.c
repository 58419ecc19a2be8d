#include "decoder/outputs/names.h"

#include "decoder/outputs/escape.h"

#include <inttypes.h>
#include <string.h>

/* mcs and Roslyn spell these differently. The first pattern that matches applies. */
static const struct {
    const char *pattern;
    const char *replacement;
} generated[] = {
#define TYPE "^([^:]*?)(?:/<\\w*>c(?:__(?:DisplayClass|AnonStorey)\\w+)?[^:/]*)*"
#define NAME "([^<>:/]+)"
    {TYPE "/<<" NAME ">(?:b__|m__|g__)[^:]*:MoveNext \\(\\)$", "\\1:\\2 [async lambda]"},
    {TYPE "/<" NAME ">c__async[^:]*:MoveNext \\(\\)$", "\\1:\\2 [async]"},
    {TYPE "/<" NAME ">c__Iterator[^:]*:MoveNext \\(\\)$", "\\1:\\2 [iterator]"},
    {TYPE "/<" NAME ">d__[^:]*:MoveNext \\(\\)$", "\\1:\\2 [async or iterator]"},
    {TYPE ":<" NAME ">g__([^|]+)\\|\\w+(.*)$", "\\1:\\2 [local \\3]\\4"},
    {TYPE ":<" NAME ">[bm]__(\\w+)(.*)$", "\\1:\\2 [lambda \\3]\\4"},
    {"^([^:]*?)/<" NAME ">c__[^:]*:<>m__(\\w+)(.*)$", "\\1:\\2 [lambda \\3]\\4"},
};

static char *source_name(const char *name)
{
    gboolean is_generated = strstr(name, "/<") || strstr(name, ":<");
    for (gsize i = 0; is_generated && i < G_N_ELEMENTS(generated); i++) {
        g_autoptr(GRegex) regex = g_regex_new(generated[i].pattern, 0, 0, NULL);
        char *replaced = g_regex_replace(regex, name, -1, 0, generated[i].replacement, 0, NULL);
        if (replaced && !g_str_equal(replaced, name))
            return replaced;
        g_free(replaced);
    }
    return g_strdup(name);
}

char *readable_name(const struct symbol *method, gboolean with_parameters)
{
    char *name = source_name(method->name);
    char *colon = strchr(name, ':');
    char *parameters = colon && !with_parameters ? strstr(colon, " (") : NULL;
    if (parameters)
        *parameters = '\0';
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
