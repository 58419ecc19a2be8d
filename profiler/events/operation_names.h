/* The names of routes, spans and awaited classes. Each is kept once and for good, so that threads
 * and samples can point to it. */
#ifndef PROFILER_EVENTS_OPERATION_NAMES_H
#define PROFILER_EVENTS_OPERATION_NAMES_H

#include "profiler/runtime/runtime.h"

#include <stdatomic.h>

/* How often the awaits of one route are sampled; see awaits.c. */
struct await_rate {
    _Atomic uint32_t halvings; /* one in 2 to this power is taken */
    uint32_t taken;            /* lately; the epoch lock guards it */
};

struct operation_name {
    struct class_info class; /* a key for metadata_copy_runtime */
    struct await_rate await_rate;
};

extern struct operation_name route_not_yet_known;

/* Never null. Once there are too many, as when a program puts ids into its names, every new name
 * gives the one for ROUTE_BEYOND_LIMIT. Ordinary context. */
struct operation_name *operation_name_of(const char *text);

void operation_names_each(void (*visit)(struct operation_name *name, void *data), void *data);

#endif
