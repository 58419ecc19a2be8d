#include "profiler/adapters/coreclr/text.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct text *text_new(void)
{
    struct text *text = malloc(sizeof *text);
    if (text)
        text_cut(text, 0);
    return text;
}

char *text_finish(struct text *text)
{
    char *content = text ? strdup(text->bytes) : NULL;
    free(text);
    return content;
}

void text_cut(struct text *text, size_t length)
{
    if (length == 0)
        text->is_full = false;
    text->length = length;
    text->bytes[length] = '\0';
}

static void add_bytes(struct text *text, const char *bytes, size_t count)
{
    text->is_full |= count > LOG_TEXT_LIMIT - text->length;
    if (text->is_full)
        return;
    memcpy(text->bytes + text->length, bytes, count);
    text_cut(text, text->length + count);
}

void text_add(struct text *text, const char *part)
{
    add_bytes(text, part, strlen(part));
}

/* In UTF-8 the first byte tells the length, and each later one carries six bits. */
static void add_character(struct text *text, uint32_t code)
{
    static const uint8_t first_byte_marks[] = {[1] = 0, [2] = 0xC0, [3] = 0xE0, [4] = 0xF0};
    size_t length = code < 0x80 ? 1 : code < 0x800 ? 2 : code < 0x10000 ? 3 : 4;
    char bytes[4];
    for (size_t i = length - 1; i > 0; i--) {
        bytes[i] = (char)(0x80 | (code & 0x3F));
        code >>= 6;
    }
    bytes[0] = (char)(first_byte_marks[length] | code);
    add_bytes(text, bytes, length);
}

enum {
    FIRST_HIGH_SURROGATE = 0xD800,
    FIRST_LOW_SURROGATE = 0xDC00,
    SURROGATE_COUNT = 0x400, /* of each kind */
    FIRST_PAIRED_CHARACTER = 0x10000,
    REPLACEMENT_CHARACTER = 0xFFFD,
};

static bool is_surrogate(uint32_t unit, uint32_t first)
{
    return unit >= first && unit < first + SURROGATE_COUNT;
}

/* The C library's conversions depend on the host's locale, or load code into it. */
void text_add_wide(struct text *text, const char16_t *part, size_t count)
{
    for (size_t i = 0; i < count && part[i]; i++) {
        uint32_t code = part[i];
        bool is_high = is_surrogate(code, FIRST_HIGH_SURROGATE);
        if (is_high && i + 1 < count && is_surrogate(part[i + 1], FIRST_LOW_SURROGATE)) {
            uint32_t low = part[++i];
            code = FIRST_PAIRED_CHARACTER + (code - FIRST_HIGH_SURROGATE) * SURROGATE_COUNT +
                   (low - FIRST_LOW_SURROGATE);
        } else if (is_high || is_surrogate(code, FIRST_LOW_SURROGATE)) {
            code = REPLACEMENT_CHARACTER;
        }
        add_character(text, code);
    }
}

char *text_from_wide(const char16_t *wide, size_t count)
{
    struct text *text = text_new();
    if (text)
        text_add_wide(text, wide, count);
    return text_finish(text);
}
