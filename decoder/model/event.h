/* What every reader yields: the events of format/events.h, with ids and steps resolved, and
 * times in nanoseconds. One thread's events come in order; between threads there is no order. */
#ifndef DECODER_MODEL_EVENT_H
#define DECODER_MODEL_EVENT_H

#include "decoder/model/recording.h"
#include "decoder/model/search_paths.h"
#include "format/events.h"

struct site {
    const struct symbol *class;
    const struct stack *stack;
    guint64 size; /* 0 if each allocation gives its own */
};

#define FIELD_ABSENT G_MAXUINT64

#define EVENT_TYPE_UINT guint64
#define EVENT_TYPE_ADDRESS guint64
#define EVENT_TYPE_OPTIONAL guint64 /* or FIELD_ABSENT */
#define EVENT_TYPE_DURATION guint64
#define EVENT_TYPE_THREAD struct thread *
#define EVENT_TYPE_IMAGE const struct image * /* may be null */
#define EVENT_TYPE_FRAME const struct frame * /* valid during the event */
#define EVENT_TYPE_CLASS const struct symbol *
#define EVENT_TYPE_STACK const struct stack *
#define EVENT_TYPE_SITE const struct site *   /* valid during the event */
#define EVENT_TYPE_ORIGIN const struct site * /* as a site, but null if unknown */
#define EVENT_TYPE_REAL double
#define EVENT_TYPE_TEXT const char * /* valid during the event; may be invalid UTF-8 */

union field {
    _Alignas(8) guint64 number;
    const void *pointer;
    double real;
};

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are names and declarations. */
#define EVENT_MEMBER(type, name) _Alignas(8) EVENT_TYPE_##type name;
#define EVENT_STRUCT(code, name, members) \
    struct {                              \
        members char none;                \
    } name;
/* NOLINTEND(bugprone-macro-parentheses) */

/* The code of an event that no log holds. A reader sends it where some of a thread's events are
 * missing. */
enum {
    EVENT_GAP = 0
};

/* A request or a job, as far as an event tells of it. */
struct operation {
    guint64 id; /* 0 outside any, and then ROUTE is null */
    const struct symbol *route;
    guint64 trace;   /* the low half of the trace id */
    guint64 resumed; /* the await that the thread's async method came back from, or 0 */
};

struct event {
    guint code;
    guint64 time_ns;
    struct thread *thread; /* for events of the process, a thread with the id 0 */
    const struct recording *recording;
    struct operation operation; /* its stream's latest; see event_operation() */
    union {
        union field fields[EVENT_FIELD_LIMIT]; /* in the order of log_schema */
        LOG_EVENTS(EVENT_STRUCT, EVENT_MEMBER)
    } as;
};

/* Takes the fields of ROW, which is a member of an event's `as`. */
#define OPERATION_IN(row)                                                                   \
    ((struct operation){(row).operation, (row).operation ? (row).route : NULL, (row).trace, \
                        (row).resumed})

/* What the event belongs to. It is all 0 for the kinds of event that never belong to an operation.
 */
static inline struct operation event_operation(const struct event *event)
{
    switch (event->code) {
    case EVENT_sample:
        return OPERATION_IN(event->as.sample);
    case EVENT_wall_sample:
        return OPERATION_IN(event->as.wall_sample);
    case EVENT_await_begin:
        return OPERATION_IN(event->as.await_begin);
    default:
        return event_has_flag(event->code, EVENT_IS_OF_OPERATION) ? event->operation
                                                                  : (struct operation){0};
    }
}

struct event_sink {
    void (*take)(const struct event *event, gpointer data);
    gpointer data;
};

/* What a reader is given, apart from its input. */
struct reading {
    struct catalog *catalog;
    struct event_sink sink;
    const struct search_paths *search_paths; /* may be null */
};

#endif
