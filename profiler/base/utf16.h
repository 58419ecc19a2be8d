/* From UTF-16 to UTF-8. The C library's conversions depend on the host's locale, or load code into
 * it. */
#ifndef PROFILER_BASE_UTF16_H
#define PROFILER_BASE_UTF16_H

#include <stddef.h>
#include <uchar.h>

enum {
    UTF8_CHARACTER_LIMIT = 4 /* bytes */
};

struct utf16_text {
    const char16_t *units;
    size_t count;
};

/* Takes the first character off TEXT, puts it into BYTES, and returns its length there. Returns 0
 * at the end or at a NUL. Half of a surrogate pair becomes U+FFFD. */
size_t utf16_take_character(struct utf16_text *text, char bytes[UTF8_CHARACTER_LIMIT]);

#endif
