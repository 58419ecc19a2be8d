/* A retention path: the chain of references from a root to a group of objects. */
#ifndef DECODER_HEAP_PATH_H
#define DECODER_HEAP_PATH_H

#include "decoder/heap/graph.h"

/* One object on a path, and how it holds the next. The last step has an empty field. */
struct step {
    const struct symbol *class;
    char *field;              /* for a list that several fields link, "left|right" */
    const struct link *entry; /* set if it holds the next as a key in a weak table */
    guint64 length;           /* if not 0, the most times that the last `span` steps repeat */
    guint span;               /* how many steps repeat, ending with this one; 1 for a list */
};

struct path {
    const struct heap_graph *graph;
    const struct heap_root *root;
    GArray *steps;
    guint64 count;
    guint64 bytes;
    gint64 count_change; /* both changes are set only when two shots are compared */
    gint64 bytes_change;
    gboolean is_shared;      /* other roots hold its objects too; set by largest_holders() */
    gboolean is_alternative; /* an alternative path to objects that another path has counted */
    char *shape; /* a key that is equal for the same path in another shot; may be null */
};

struct path *path_new(const struct heap_graph *graph, const struct heap_root *root);
void path_add_step(struct path *path, const struct symbol *class,
                   const struct link *link /* may be null */);

/* Returns an array that frees the paths in it. */
GPtrArray *path_array_new(void);

/* Sorts by the change in bytes and then by bytes, largest first. Alternative paths come last. */
void sort_paths(GPtrArray *paths);

#endif
