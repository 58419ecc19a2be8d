#include "format/pe/identity.h"

static char *put_hex(char *at, uint8_t byte)
{
    *at++ = "0123456789ABCDEF"[byte >> 4];
    *at++ = "0123456789ABCDEF"[byte & 15];
    return at;
}

/* The first three groups are little-endian numbers. */
void format_guid(struct span bytes, char text[GUID_TEXT_SIZE])
{
    static const uint8_t order[GUID_SIZE] = {3, 2, 1, 0, 5, 4, 7, 6, 8, 9, 10, 11, 12, 13, 14, 15};
    for (size_t i = 0; bytes.size >= GUID_SIZE && i < GUID_SIZE; i++) {
        if (i == 4 || i == 6 || i == 8 || i == 10)
            *text++ = '-';
        text = put_hex(text, bytes.bytes[order[i]]);
    }
    *text = '\0';
}

void format_signature(struct span bytes, char text[SIGNATURE_TEXT_SIZE])
{
    for (size_t i = 0; bytes.size >= SIGNATURE_SIZE && i < SIGNATURE_SIZE; i++)
        text = put_hex(text, bytes.bytes[i]);
    *text = '\0';
}
