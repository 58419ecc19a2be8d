/* The shape of a path is its root and the classes and fields on it, with its repetitions folded, so
 * that a long list or a deep tree has few shapes. A path that repeats a step goes back to the shape
 * of that step, and continues from a fold that stands for all that lay between.
 *
 * A fold is a part of the shape, so a path that never repeats is kept apart from one that does.
 * Shapes name no object, so two heap shots can share them. */
#ifndef DECODER_HEAP_SHAPES_H
#define DECODER_HEAP_SHAPES_H

#include "decoder/heap/graph.h"

/* A reference from an object of one class to one of another. Equal hops have the same address. */
struct hop {
    const struct symbol *from; /* null for a root */
    const struct link *link;
    const struct symbol *to;
};

enum shape_kind {
    SHAPE_ROOT,
    SHAPE_HOP,
    SHAPE_LIST,   /* a fold of hops within one class, as in a linked list or a binary tree */
    SHAPE_LAP,    /* a fold of hops that have led back to an earlier hop once */
    SHAPE_CYCLE,  /* a fold of two or more laps that all have the same hops */
    SHAPE_TANGLE, /* a fold of hops that repeat in no fixed order */
};

/* The last part of a shape. Shapes form a tree under each root. */
struct shape {
    enum shape_kind kind;
    const struct shape *parent;  /* null at a root */
    const struct symbol *class;  /* of the objects at its end; null at a root */
    const struct hop *hop;       /* of a SHAPE_HOP */
    const struct shape *lap_end; /* a lap runs down to here, and then by the parent's hop */

    const struct heap_root *root;
    guint32 number;     /* from 1 */
    guint32 fold_count; /* among itself and its ancestors */
    gboolean has_tangle;
    GSList *sources; /* the shapes that have a transition to it */
};

static inline gboolean shape_is_fold(const struct shape *shape)
{
    return shape->kind >= SHAPE_LIST;
}

/* What becomes of a shape when its path takes one more hop. */
struct transition {
    const struct shape *from;
    const struct link *link;
    const struct symbol *class;
    const struct hop *hop;
    const struct shape *to;
};

enum {
    RECENT_TRANSITIONS = 1024
};

struct shapes {
    GPtrArray *all; /* by number; entry 0 is null */
    GHashTable *roots;
    GHashTable *hops;
    GHashTable *children;
    GHashTable *transitions;
    const struct transition *recent[RECENT_TRANSITIONS]; /* saves most look-ups in that table */
};

/* The graphs whose roots and links are passed in must outlive the shapes. */
struct shapes *shapes_new(void);
void shapes_free(struct shapes *shapes);

static inline const struct shape *shapes_at(const struct shapes *shapes, guint32 number)
{
    return g_ptr_array_index(shapes->all, number);
}

const struct shape *shapes_root(struct shapes *shapes, const struct heap_root *root);

/* Returns the list or the tangle that follows PARENT and ends at objects of CLASS. */
const struct shape *shapes_fold(struct shapes *shapes, enum shape_kind kind,
                                const struct shape *parent, const struct symbol *class);

/* Returns the transition from FROM when LINK leads to an object of CLASS. */
const struct transition *shapes_follow(struct shapes *shapes, const struct shape *from,
                                       const struct link *link, const struct symbol *class);

/* As shapes_follow(), but returns null if no path has made that transition yet. */
const struct transition *shapes_find(struct shapes *shapes, const struct shape *from,
                                     const struct link *link, const struct symbol *class);

#endif
