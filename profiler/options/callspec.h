/* Which methods the option callspec= selects. The syntax is that of Mono's log profiler. */
#ifndef PROFILER_OPTIONS_CALLSPEC_H
#define PROFILER_OPTIONS_CALLSPEC_H

#include <stdbool.h>
#include <stddef.h>

struct callspec {
    struct callspec_term *terms;
    size_t count;
    char *text; /* all terms as they were given, with commas between them */
};

struct callspec_subject {
    const char *assembly;
    const char *name_space;
    const char *type; /* without namespace and type arguments; nested as Outer/Inner */
    const char *method;
    bool in_program;   /* in the main assembly */
    bool calls_native; /* the wrapper of a P/Invoke or an internal call */
};

/* Appends the comma-separated terms of TEXT. Fails on a malformed one. */
bool callspec_add(struct callspec *spec, const char *text);
void callspec_free(struct callspec *spec);

/* The last term that matches decides. If none does, a method is selected only if there are no
 * terms or the first is an exclusion. */
bool callspec_selects(const struct callspec *spec, const struct callspec_subject *subject);

#endif
