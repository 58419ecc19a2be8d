#include "profiler/options/callspec.h"

#include "profiler/base/ascii.h"

#include <ctype.h>
#include <fnmatch.h>
#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum term_kind {
    TERM_ALL,
    TERM_PROGRAM,
    TERM_WRAPPER,
    TERM_ASSEMBLY,
    TERM_NAMESPACE,
    TERM_TYPE,
    TERM_METHOD,
};

struct callspec_term {
    enum term_kind kind;
    bool excludes;
    char *text;         /* owns the two below */
    const char *name;   /* of the assembly, namespace or type */
    const char *method; /* for TERM_METHOD */
};

static bool parse_prefixed(struct callspec_term *term, char letter, char *rest)
{
    char *colon = strchr(rest, ':');
    term->name = rest;
    switch (ascii_lower(letter)) {
    case 'n':
        term->kind = TERM_NAMESPACE;
        return !colon;
    case 't':
        term->kind = TERM_TYPE;
        return *rest && !colon;
    case 'm':
        term->kind = TERM_METHOD;
        if (!colon)
            return false;
        *colon = '\0';
        term->method = colon[1] == ':' ? colon + 2 : colon + 1;
        return *term->method && !strchr(term->method, '(');
    default:
        return false;
    }
}

static bool parse_term(struct callspec_term *term)
{
    char *text = term->text;
    term->excludes = *text == '-';
    if (*text == '-' || *text == '+')
        text++;
    if (text[0] && text[1] == ':')
        return parse_prefixed(term, text[0], text + 2);

    char *ending = strrchr(text, '.');
    if (ending && (ascii_equal(ending, ".exe") || ascii_equal(ending, ".dll"))) {
        *ending = '\0';
        term->kind = TERM_ASSEMBLY;
        term->name = text;
        return *text;
    }
    term->name = text;
    term->kind = ascii_equal(text, "all")       ? TERM_ALL
                 : ascii_equal(text, "program") ? TERM_PROGRAM
                 : ascii_equal(text, "wrapper") ? TERM_WRAPPER
                                                : TERM_ASSEMBLY;
    return *text && !strchr(text, ':');
}

static bool append_to_text(struct callspec *spec, const char *term)
{
    char *longer;
    if (asprintf(&longer, "%s%s%s", spec->text ? spec->text : "", spec->text ? "," : "", term) < 0)
        return false;
    free(spec->text);
    spec->text = longer;
    return true;
}

static bool add_term(struct callspec *spec, const char *text, size_t size)
{
    while (size > 0 && isspace((unsigned char)text[size - 1]))
        size--;
    struct callspec_term *terms = reallocarray(spec->terms, spec->count + 1, sizeof *terms);
    if (!terms)
        return false;
    spec->terms = terms;
    struct callspec_term *term = &terms[spec->count++];
    *term = (struct callspec_term){.text = strndup(text, size)};
    return term->text && append_to_text(spec, term->text) && parse_term(term);
}

bool callspec_add(struct callspec *spec, const char *text)
{
    for (;;) {
        text += strspn(text, ", \t");
        size_t size = strcspn(text, ",");
        if (size == 0)
            return true;
        if (!add_term(spec, text, size))
            return false;
        text += size;
    }
}

void callspec_free(struct callspec *spec)
{
    for (size_t i = 0; i < spec->count; i++)
        free(spec->terms[i].text);
    free(spec->terms);
    free(spec->text);
    *spec = (struct callspec){0};
}

static bool matches_type(const char *pattern, const struct callspec_subject *subject)
{
    char qualified[1024];
    snprintf(qualified, sizeof qualified, "%s.%s", subject->name_space, subject->type);
    return !*pattern || fnmatch(pattern, subject->type, 0) == 0 ||
           fnmatch(pattern, qualified, 0) == 0;
}

/* The program's locale may have other rules for letter case. */
static bool matches_in_any_case(const char *pattern, const char *name)
{
    if (fnmatch(pattern, name, FNM_CASEFOLD) == 0)
        return true;
    locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
    locale_t own = uselocale(plain);
    bool matches = fnmatch(pattern, name, FNM_CASEFOLD) == 0;
    uselocale(own);
    if (plain)
        freelocale(plain);
    return matches;
}

static bool matches(const struct callspec_term *term, const struct callspec_subject *subject)
{
    if (subject->calls_native != (term->kind == TERM_WRAPPER))
        return false;
    switch (term->kind) {
    case TERM_PROGRAM:
        return subject->in_program;
    case TERM_ASSEMBLY:
        return matches_in_any_case(term->name, subject->assembly);
    case TERM_NAMESPACE:
        return fnmatch(term->name, subject->name_space, 0) == 0;
    case TERM_TYPE:
        return matches_type(term->name, subject);
    case TERM_METHOD:
        return fnmatch(term->method, subject->method, 0) == 0 && matches_type(term->name, subject);
    default:
        return true;
    }
}

bool callspec_selects(const struct callspec *spec, const struct callspec_subject *subject)
{
    for (size_t i = spec->count; i-- > 0;)
        if (matches(&spec->terms[i], subject))
            return !spec->terms[i].excludes;
    return !subject->calls_native && (spec->count == 0 || spec->terms[0].excludes);
}
