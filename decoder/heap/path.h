/* A way from a root to some objects. */
#ifndef DECODER_HEAP_PATH_H
#define DECODER_HEAP_PATH_H

#include "decoder/heap/graph.h"

/* An object of that class, and how it holds the next. The last step has an empty field. */
struct step {
    const struct symbol *class;
    char *field;              /* for a list that several fields link, "left|right" */
    const struct link *entry; /* set if it holds the next as a key in a weak table */
    guint64 length;           /* if not 0, this and the steps before it repeat up to so often */
    guint span;               /* how many steps repeat: 1 for a list */
};

struct path {
    const struct heap_graph *graph;
    const struct heap_root *root;
    GArray *steps;
    guint64 count;
    guint64 bytes;
    gint64 count_change; /* these two only between shots */
    gint64 bytes_change;
    gboolean is_shared;  /* other roots hold its objects too; only set for holders */
    gboolean is_further; /* a way to objects that another path has counted */
    char *shape;         /* equal for the same way in another shot; may be null */
};

struct path *path_new(const struct heap_graph *graph, const struct heap_root *root);
void path_add_step(struct path *path, const struct symbol *class,
                   const struct link *link /* may be null */);

GPtrArray *path_array_new(void);

/* By the change in bytes, then by bytes; further ways come last. */
void sort_paths(GPtrArray *paths);

#endif
