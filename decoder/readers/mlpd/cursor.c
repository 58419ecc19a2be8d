#include "decoder/readers/mlpd/cursor.h"

struct cursor cursor_new(const guint8 *header, gsize size, guint version)
{
    const guint8 *events = header + MLPD_BUFFER_HEADER_SIZE;
    return (struct cursor){.in = {events, events + size},
                           .version = version,
                           .time_ns = wire_fixed(header + 8, 8),
                           .pointer_base = wire_fixed(header + 16, 8),
                           .object_base = wire_fixed(header + 24, 8),
                           .thread = wire_fixed(header + 32, 8),
                           .method = wire_fixed(header + 40, 8)};
}

guint8 cursor_byte(struct cursor *cursor)
{
    cursor->failed |= cursor->in.at == cursor->in.end;
    return cursor->in.at == cursor->in.end ? 0 : *cursor->in.at++;
}

const char *cursor_text(struct cursor *cursor)
{
    const char *text = (const char *)cursor->in.at;
    const guint8 *end = memchr(text, '\0', (gsize)(cursor->in.end - cursor->in.at));
    cursor->failed |= !end;
    cursor->in.at = end ? end + 1 : cursor->in.end;
    return end ? text : "";
}
