#include "profiler/base/utf16.h"

#include <stdbool.h>
#include <stdint.h>

enum {
    FIRST_HIGH_SURROGATE = 0xD800,
    FIRST_LOW_SURROGATE = 0xDC00,
    SURROGATE_COUNT = 0x400, /* of each kind */
    FIRST_PAIRED_CHARACTER = 0x10000,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

/* In UTF-8 the first byte tells the length, and each later one carries six bits. */
static size_t put_character(char *bytes, uint32_t code)
{
    static const uint8_t first_byte_marks[] = {[1] = 0, [2] = 0xC0, [3] = 0xE0, [4] = 0xF0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code & 0x3F));
        code >>= 6;
    }
    bytes[0] = (char)(first_byte_marks[length] | code);
    return length;
}

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >= first && unit < first + SURROGATE_COUNT;
}

static uint32_t take_unit(struct utf16_text *text)
{
    text->count--;
    return *text->units++;
}

size_t utf16_take_character(struct utf16_text *text, char bytes[UTF8_CHARACTER_LIMIT])
{
    if (text->count == 0 || *text->units == 0)
        return 0;
    uint32_t code = take_unit(text);
    bool is_high = is_surrogate(code, FIRST_HIGH_SURROGATE);
    if (is_high && text->count > 0 && is_surrogate(*text->units, FIRST_LOW_SURROGATE))
        code = FIRST_PAIRED_CHARACTER + (code - FIRST_HIGH_SURROGATE) * SURROGATE_COUNT +
               (take_unit(text) - FIRST_LOW_SURROGATE);
    else if (is_high || is_surrogate(code, FIRST_LOW_SURROGATE))
        code = REPLACEMENT_CHARACTER;
    return put_character(bytes, code);
}
