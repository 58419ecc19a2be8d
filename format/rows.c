#include "format/rows.h"

#include <stdio.h>
#include <string.h>
#include <zlib.h>

size_t row_text_bound(const char *text)
{
    return VARINT_MAX_SIZE + (text ? strnlen(text, LOG_TEXT_LIMIT) : 0);
}

uint8_t *row_put_text(uint8_t *at, const char *text)
{
    if (!text)
        return wire_put_varint(at, 0);

    size_t size = strlen(text);
    char ending[sizeof "...#01234567"] = "";
    if (size > LOG_TEXT_LIMIT) {
        snprintf(ending, sizeof ending, "...#%08x",
                 (unsigned)crc32_z(0, (const Bytef *)text, size));
        size = LOG_TEXT_LIMIT - strlen(ending);
        while (size > 0 && (text[size] & 0xC0) == 0x80) /* do not split a UTF-8 character */
            size--;
    }
    at = wire_put_varint(at, size + strlen(ending));
    return mempcpy(mempcpy(at, text, size), ending, strlen(ending));
}
