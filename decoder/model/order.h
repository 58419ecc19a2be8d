/* Comparisons for sorting. */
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

#endif
