/* Tells what an await waits for, from the class of the awaited object and the method that awaits
 * it. */
#ifndef DECODER_ANALYSES_AWAIT_SOURCES_H
#define DECODER_ANALYSES_AWAIT_SOURCES_H

#include "decoder/model/catalog.h"

enum await_kind {
    AWAIT_OTHER,
    AWAIT_QUEUE,   /* a turn at a semaphore or a pool of connections */
    AWAIT_NETWORK, /* a socket */
    AWAIT_METHOD,  /* another async method, whose own awaits have the time */
    AWAIT_WRAPPER, /* may be that too, as a Task.WhenAll or a plain Task may */
};

struct await_source {
    enum await_kind kind;
    const struct symbol *name; /* the API that makes such an object, or else its class */
    gboolean is_inside_api;    /* the awaiting method is a part of that API */
};

/* METHOD may be null. */
struct await_source find_await_source(const struct symbol *class, const struct symbol *method,
                                      struct catalog *catalog);

/* The kind of the source that has this name. */
enum await_kind await_kind_of(const struct symbol *name);

/* Whether METHOD is one in which a host waits for the end of its process. */
gboolean awaits_shutdown(const struct symbol *method);

#endif
