/* The syntax of a list of options: NAME[=VALUE],... */
#ifndef PROFILER_OPTIONS_OPTION_LIST_H
#define PROFILER_OPTIONS_OPTION_LIST_H

#include <stdbool.h>
#include <stdint.h>

enum {
    HERTZ_LIMIT = 10000
};

struct option_list {
    const char *rest;
    char *name;            /* this and the next are of the option last read */
    const char *value;     /* null if it has none */
    const char *last_word; /* of the value, if an unprotected space or ; comes before it */
    bool has_comment;      /* a # that follows an unprotected space */
    bool has_open_quote;
};

/* The caller frees `name`, which is null if memory has run out. */
struct option_list option_list_new(const char *text);

/* Skips empty options. Fails at the end. */
bool option_list_next(struct option_list *list);

/* Digits alone, up to LIMIT. TEXT may be null. */
bool parse_number(const char *text, uint32_t limit, uint32_t *number);

/* Mono's own profiler also takes the name of a counter before the rate, as in cycles/100, and
 * ignores it. So does this. */
bool parse_hertz(const char *text, uint32_t *hertz);

#endif
