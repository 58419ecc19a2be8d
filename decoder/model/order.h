/* Comparisons for sorting, and a search of what is sorted. */
#ifndef DECODER_MODEL_ORDER_H
#define DECODER_MODEL_ORDER_H

#include <glib.h>

/* For numbers of any type. They evaluate A and B twice. */
#define ASCENDING(a, b) (((a) > (b)) - ((a) < (b)))
#define DESCENDING(a, b) ASCENDING(b, a)

/* Defines NAME, which sorts an array of struct TAG by MEMBER. DIRECTION is one of the above. */
#define DEFINE_ORDER(name, tag, member, direction)                                          \
    static int name(gconstpointer a, gconstpointer b)                                       \
    {                                                                                       \
        return direction(((const struct tag *)a)->member, ((const struct tag *)b)->member); \
    }

/* As DEFINE_ORDER(), for an array of pointers. */
#define DEFINE_POINTER_ORDER(name, tag, member, direction)         \
    static int name(gconstpointer a, gconstpointer b)              \
    {                                                              \
        return direction((*(const struct tag *const *)a)->member,  \
                         (*(const struct tag *const *)b)->member); \
    }

/* Returns the index of the last of COUNT rising keys that is at most KEY, or 0 if there is none.
 * The keys lie STRIDE bytes apart, so they may be members of structures. bsearch() would find only
 * an equal key. */
static inline guint find_last_up_to(guint64 key, const guint64 *keys, gsize stride, guint count)
{
    guint found = 0;
    for (; count > 1; count -= count / 2) {
        guint64 middle = G_STRUCT_MEMBER(const guint64, keys, (found + count / 2) * stride);
        found += middle <= key ? count / 2 : 0;
    }
    return found;
}

#endif
