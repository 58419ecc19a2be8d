/* Untrusted bytes that are read by offset, as those of images and symbol files are. */
#ifndef FORMAT_SPAN_H
#define FORMAT_SPAN_H

#include "format/wire.h"

#include <string.h>

struct span {
    const uint8_t *bytes; /* null for a part that is not there */
    size_t size;
};

/* Returns SIZE bytes at OFFSET. The result has null bytes unless all of them lie within WHOLE. */
static inline struct span span_part(struct span whole, uint64_t offset, uint64_t size)
{
    return whole.bytes && offset <= whole.size && size <= whole.size - offset
               ? (struct span){whole.bytes + offset, (size_t)size}
               : (struct span){0};
}

static inline struct span span_from(struct span whole, uint64_t offset)
{
    return span_part(whole, offset, whole.size - offset);
}

/* Reads a little-endian number of SIZE bytes. Returns 0 if it does not lie within the span. */
static inline uint64_t span_number(struct span span, uint64_t offset, size_t size)
{
    struct span part = span_part(span, offset, size);
    return part.bytes ? wire_fixed(part.bytes, size) : 0;
}

static inline uint16_t span_u16(struct span span, uint64_t offset)
{
    return (uint16_t)span_number(span, offset, 2);
}

static inline uint32_t span_u32(struct span span, uint64_t offset)
{
    return (uint32_t)span_number(span, offset, 4);
}

static inline bool span_starts_with(struct span span, const char *magic, size_t size)
{
    return span.bytes && span.size >= size && memcmp(span.bytes, magic, size) == 0;
}

/* Returns the string at OFFSET, or null unless its zero byte lies within the span. */
static inline const char *span_text(struct span span, uint64_t offset)
{
    struct span rest = span_from(span, offset);
    return rest.bytes && memchr(rest.bytes, '\0', rest.size) ? (const char *)rest.bytes : NULL;
}

#endif
