#include "decoder/analyses/segments.h"

void segments_take(GArray *segments, const struct event *event)
{
    const __typeof__(event->as.segment) *given = &event->as.segment;
    guint kept = segments->len;
    for (; kept > 0; kept--) {
        const struct segment *last = &g_array_index(segments, struct segment, kept - 1);
        if (last->recording != event->recording || last->listing == given->listing)
            break;
    }
    g_array_set_size(segments, kept);
    struct segment segment = {event->recording, given->listing, (enum heap)given->heap,
                              given->address,   given->used,    given->reserved};
    if (given->heap < HEAP_COUNT)
        g_array_append_val(segments, segment);
}
