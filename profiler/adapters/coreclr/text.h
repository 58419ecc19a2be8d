/* A name in the making. It is cut off, at a whole character, where a log would cut it. */
#ifndef PROFILER_ADAPTERS_CORECLR_TEXT_H
#define PROFILER_ADAPTERS_CORECLR_TEXT_H

#include "format/events.h"

#include <stdbool.h>
#include <stddef.h>
#include <uchar.h>

enum {
    WIDE_NAME_SIZE = 1024 /* the longest that metadata allows */
};

/* Too large for the stack of a thread that may be nearly out of it. */
struct text {
    size_t length;
    bool is_full;
    char bytes[LOG_TEXT_LIMIT + 1];
    char16_t wide[WIDE_NAME_SIZE]; /* for the runtime to fill in */
};

/* Both may return null. The second frees TEXT, and returns its content for free(). */
struct text *text_new(void);
char *text_finish(struct text *text);

void text_add(struct text *text, const char *part);

/* Up to COUNT units of UTF-16, or a NUL. */
void text_add_wide(struct text *text, const char16_t *part, size_t count);

/* What the runtime has put into text->wide. */
static inline void text_add_given(struct text *text)
{
    text_add_wide(text, text->wide, WIDE_NAME_SIZE);
}

void text_cut(struct text *text, size_t length);

/* For free(); may be null. */
char *text_from_wide(const char16_t *wide, size_t count);

#endif
