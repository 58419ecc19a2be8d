#include "decoder/model/source_names.h"

#include <string.h>

/* The class in the source, followed by any classes that the compiler has made for closures. */
#define TYPE "^([^:]*?)(?:/<\\w*>c(?:__(?:DisplayClass|AnonStorey)\\w+)?[^:/]*)*"
#define METHOD "([^<>:/]+)"

/* mcs and Roslyn spell these differently. The first rule that matches applies. */
static const struct rule {
    const char *marker; /* a name without this text cannot match, which is quick to find out */
    const char *pattern;
    const char *replacement;
} rules[] = {
    {"/<<", TYPE "/<<" METHOD ">(?:b__|m__|g__)[^:]*:MoveNext \\(\\)$", "\\1:\\2 [async lambda]"},
    {">c__async", TYPE "/<" METHOD ">c__async[^:]*:MoveNext \\(\\)$", "\\1:\\2 [async]"},
    {">c__Iterator", TYPE "/<" METHOD ">c__Iterator[^:]*:MoveNext \\(\\)$", "\\1:\\2 [iterator]"},
    {">d__", TYPE "/<" METHOD ">d__[^:]*:MoveNext \\(\\)$", "\\1:\\2 [async or iterator]"},
    {">g__", TYPE ":<" METHOD ">g__([^|]+)\\|\\w+(.*)$", "\\1:\\2 [local \\3]\\4"},
    {":<", TYPE ":<" METHOD ">[bm]__(\\w+)(.*)$", "\\1:\\2 [lambda \\3]\\4"},
    {":<>m__", "^([^:]*?)/<" METHOD ">c__[^:]*:<>m__(\\w+)(.*)$", "\\1:\\2 [lambda \\3]\\4"},
};

struct source_names {
    GRegex *patterns[G_N_ELEMENTS(rules)]; /* each is compiled when it is first needed */
};

struct source_names *source_names_new(void)
{
    return g_new0(struct source_names, 1);
}

void source_names_free(struct source_names *names)
{
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++)
        g_clear_pointer(&names->patterns[i], g_regex_unref);
    g_free(names);
}

char *source_names_resolve(struct source_names *names, const char *name)
{
    if (!strchr(name, '<') || !strchr(name, ':'))
        return NULL;
    for (gsize i = 0; i < G_N_ELEMENTS(rules); i++) {
        if (!strstr(name, rules[i].marker))
            continue;
        if (!names->patterns[i])
            names->patterns[i] = g_regex_new(rules[i].pattern, 0, 0, NULL);
        g_autoptr(GMatchInfo) match = NULL;
        if (g_regex_match(names->patterns[i], name, 0, &match))
            return g_match_info_expand_references(match, rules[i].replacement, NULL);
    }
    return NULL;
}
