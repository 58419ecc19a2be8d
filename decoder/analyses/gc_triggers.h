/* The stacks of the threads that triggered collections, by the numbers that a log gives them. */
#ifndef DECODER_ANALYSES_GC_TRIGGERS_H
#define DECODER_ANALYSES_GC_TRIGGERS_H

#include "decoder/model/dispatcher.h"

struct gc_trigger {
    guint64 number;
    const struct thread *thread;
    const struct stack *stack; /* from its innermost managed method on; the root if it has none */
    enum gc_reason reason;     /* at first what the stack suggests, for a runtime that gives none */
    gboolean has_collection;   /* within the filter's time */
};

/* Returns a table that fills itself from EVENTS. */
GHashTable *gc_triggers_new(struct dispatcher *events);

/* Returns null if the log has no such trigger. */
struct gc_trigger *gc_triggers_find(GHashTable *triggers, guint64 number);

#endif
