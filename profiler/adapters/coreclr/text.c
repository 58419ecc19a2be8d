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
    text->is_full = length > 0 && text->is_full;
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

static void add_character(struct text *text, uint32_t code)
{
    static const uint8_t lead[] = {0, 0xC0, 0xE0, 0xF0};
    size_t more = (size_t)(code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
    char bytes[4] = {(char)(lead[more] | code >> 6 * more)};
    for (size_t i = 1; i <= more; i++)
        bytes[i] = (char)(0x80 | (code >> 6 * (more - i) & 0x3F));
    add_bytes(text, bytes, more + 1);
}

/* The C library's conversions depend on the host's locale, or load code into it. */
void text_add_wide(struct text *text, const char16_t *part, size_t count)
{
    enum {
        HIGH = 0xD800,
        LOW = 0xDC00,
        HALF = 0x400,
        REPLACEMENT = 0xFFFD
    };
    for (size_t i = 0; i < count && part[i]; i++) {
        uint32_t code = part[i];
        if (code - HIGH < HALF && i + 1 < count && (uint32_t)part[i + 1] - LOW < HALF)
            code = 0x10000 + (code - HIGH) * HALF + (uint32_t)(part[++i] - LOW);
        add_character(text, code - HIGH < 2 * HALF ? REPLACEMENT : code);
    }
}

char *text_from_wide(const char16_t *wide, size_t count)
{
    struct text *text = text_new();
    if (text)
        text_add_wide(text, wide, count);
    return text_finish(text);
}
