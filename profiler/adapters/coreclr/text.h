/* A buffer in which a name is built. It stops growing, at a whole character, at the length where a
 * log would cut it. */
#ifndef PROFILER_ADAPTERS_CORECLR_TEXT_H
#define PROFILER_ADAPTERS_CORECLR_TEXT_H

#include "format/events.h"

#include <stdbool.h>
#include <stddef.h>
#include <uchar.h>

enum {
    WIDE_NAME_SIZE = 1024 /* the longest that metadata allows */
};

/* It lives on the heap, as the calling thread may be nearly out of stack. */
struct text {
    size_t length;
    bool is_full;
    char bytes[LOG_TEXT_LIMIT + 1];
    char16_t wide[WIDE_NAME_SIZE]; /* for the runtime to fill in */
};

/* Returns null if memory has run out. */
struct text *text_new(void);

/* Frees TEXT, which may be null. Returns its content, which the caller frees, or null. */
char *text_finish(struct text *text);

void text_add(struct text *text, const char *part);

/* Adds up to COUNT units of UTF-16, and stops early at a NUL. */
void text_add_wide(struct text *text, const char16_t *part, size_t count);

/* Adds what the runtime has put into text->wide. */
static inline void text_add_wide_buffer(struct text *text)
{
    text_add_wide(text, text->wide, WIDE_NAME_SIZE);
}

/* Shortens TEXT to LENGTH bytes. */
void text_cut(struct text *text, size_t length);

/* Converts UTF-16 to UTF-8. The caller frees the result, which is null if memory has run out. */
char *text_from_wide(const char16_t *wide, size_t count);

#endif
