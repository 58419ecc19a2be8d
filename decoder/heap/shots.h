/* The heap shots of a profile, and the roots and moves of its collections. */
#ifndef DECODER_HEAP_SHOTS_H
#define DECODER_HEAP_SHOTS_H

#include "decoder/heap/graph.h"

struct class_total {
    const struct symbol *class;
    guint64 count;
    guint64 bytes;
};

struct heap_shot {
    guint number; /* from 1, in the order of reading */
    const struct recording *recording;
    guint64 time_ns;
    gboolean whole;
    guint64 count;
    guint64 bytes;
    guint64 heaps[HEAP_COUNT];
    GArray *classes;               /* struct class_total, heaviest first */
    GArray *pinned;                /* likewise, for the pinned object heap */
    struct graph_builder *builder; /* if its graph was asked for, and until that is needed */
    struct heap_graph *graph;
};

#define LAST_SHOT G_MAXUINT

struct shots {
    guint with_graph[2]; /* numbers, LAST_SHOT or 0; for the caller to set before any event */
    GPtrArray *list;
    guint64 moves;
    guint64 collections_with_roots;
    guint64 roots[ROOT_KIND_COUNT]; /* of the last of those */

    struct catalog *catalog;
    struct open_shot *open;
};

struct shots *shots_new(struct catalog *catalog);
void shots_free(struct shots *shots);

/* For the events from gc_begin to shot_end, and gaps. */
void shots_take(struct shots *shots, const struct event *event);
void shots_end_recording(struct shots *shots);

/* NUMBER may be LAST_SHOT. Null if there is no such shot. */
struct heap_shot *shots_find(const struct shots *shots, guint number);

/* Only for a shot that with_graph named. */
const struct heap_graph *heap_shot_graph(struct heap_shot *shot);

#endif
