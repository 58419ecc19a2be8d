/* Letter case as in ASCII. The C library's goes by the program's locale, and in a Turkish one the
 * small letter of I is not i. */
#ifndef PROFILER_BASE_ASCII_H
#define PROFILER_BASE_ASCII_H

#include <stdbool.h>
#include <stddef.h>

static inline int ascii_lower(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

/* Returns what follows PREFIX in TEXT, or null if it does not start so, in whatever case. */
static inline const char *ascii_after(const char *text, const char *prefix)
{
    for (; *prefix; text++, prefix++)
        if (ascii_lower(*text) != ascii_lower(*prefix))
            return NULL;
    return text;
}

static inline bool ascii_equal(const char *text, const char *other)
{
    const char *rest = ascii_after(text, other);
    return rest && !*rest;
}

#endif
