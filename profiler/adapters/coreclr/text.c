#include "profiler/adapters/coreclr/text.h"

#include "profiler/base/utf16.h"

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

void text_add_wide(struct text *text, const char16_t *part, size_t count)
{
    struct utf16_text rest = {part, count};
    char bytes[UTF8_CHARACTER_LIMIT];
    for (size_t length; (length = utf16_take_character(&rest, bytes)) > 0;)
        add_bytes(text, bytes, length);
}

char *text_from_wide(const char16_t *wide, size_t count)
{
    struct text *text = text_new();
    if (text)
        text_add_wide(text, wide, count);
    return text_finish(text);
}
