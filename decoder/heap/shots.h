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
    gboolean whole; /* all of its events were read */
    guint64 count;
    guint64 bytes;
    guint64 heaps[HEAP_COUNT];
    GArray *classes;               /* struct class_total, heaviest first */
    GArray *pinned;                /* struct class_total, of the pinned object heap only */
    struct graph_builder *builder; /* set if a graph is wanted, until heap_shot_graph() builds it */
    struct heap_graph *graph;
};

#define LAST_SHOT G_MAXUINT

struct shots {
    /* The shots that need a graph: each entry is a number, LAST_SHOT, or 0 for none. The caller
     * sets these before the first event. */
    guint with_graph[2];
    GPtrArray *list;
    guint64 moves;
    guint64 collections_with_roots;
    guint64 roots[ROOT_KIND_COUNT]; /* in the last collection that reported roots */

    struct catalog *catalog;
    struct open_shot *open;
};

struct shots *shots_new(struct catalog *catalog);
void shots_free(struct shots *shots);

/* Takes the events from gc_begin to shot_end, and those that mark a gap in a stream. */
void shots_take(struct shots *shots, const struct event *event);

/* Closes a shot that the recording left unfinished. */
void shots_end_recording(struct shots *shots);

/* NUMBER may be LAST_SHOT. Null if there is no such shot. */
struct heap_shot *shots_find(const struct shots *shots, guint number);

/* Builds the graph on first use. Returns null unless with_graph asked for this shot. */
const struct heap_graph *heap_shot_graph(struct heap_shot *shot);

#endif
