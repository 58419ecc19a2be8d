/* A retention path: the chain of references from a root to a group of objects. */
#ifndef DECODER_HEAP_PATH_H
#define DECODER_HEAP_PATH_H

#include "decoder/heap/graph.h"

/* One object on a path, and how it holds the next. The last step has an empty field. */
struct step {
    const struct symbol *class;
    char *field;             /* for a list that several fields link, "left|right" */
    const struct link *link; /* null for the last step, and for a list */
    guint span;              /* how many steps repeat, ending with this one; 1 for a list */
    gboolean in_any_order;   /* those steps are a set, of which each object takes some */
    guint64 length; /* the most objects in a list, steps taken from a set, or else repeats */
};

struct path {
    const struct heap_root *root;
    GArray *steps;
    guint64 count;
    guint64 bytes;
    gint64 count_change; /* both changes are set only when two shots are compared */
    gint64 bytes_change;
    gboolean is_shared;      /* other roots hold its objects too; set by largest_holders() */
    gboolean is_alternative; /* an alternative path to objects that another path has counted */
};

struct path *path_new(const struct heap_root *root);
void path_add_step(struct path *path, const struct symbol *class,
                   const struct link *link /* may be null */);

/* Returns an array that frees the paths in it. */
GPtrArray *path_array_new(void);

/* Sorts by the change in bytes and then by bytes, largest first. Alternative paths come last. */
void sort_paths(GPtrArray *paths);

#endif
