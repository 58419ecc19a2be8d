/* The segments of the large and the pinned object heap, as each log last listed them. */
#ifndef DECODER_ANALYSES_SEGMENTS_H
#define DECODER_ANALYSES_SEGMENTS_H

#include "decoder/model/event.h"

struct segment {
    const struct recording *recording;
    guint64 listing;
    enum heap heap;
    guint64 address;
    guint64 used;
    guint64 reserved;
};

/* Puts a `segment` event into the array, in place of its log's earlier listing. */
void segments_take(GArray *segments, const struct event *event);

#endif
