/* One request or other operation that has ended, with its waterfall. */
#ifndef DECODER_ANALYSES_REQUEST_H
#define DECODER_ANALYSES_REQUEST_H

#include "decoder/model/event.h"

/* What a request's time is split into. CPU time and blocked time are summed over its threads, so
 * the parts can add up to more than its duration. */
enum time_part {
    PART_CPU,
    PART_BLOCKED,
    PART_AWAITING,
    PART_GC,
    PART_UNEXPLAINED, /* what the others leave of the duration */
    PART_COUNT
};

struct time_part_names {
    const char *heading;
    const char *json_key;
};

extern const struct time_part_names time_part_names[PART_COUNT];

enum step_kind {
    STEP_SPAN,
    STEP_AWAIT,
    STEP_WAIT, /* a thread was blocked */
    STEP_CPU,  /* a sample, which lasts from 0 to its weight, and is in no waterfall */
    STEP_KIND_COUNT
};

/* "span", "await", "wait" and "cpu". */
extern const char *const step_kind_names[STEP_KIND_COUNT];

/* A bar of a waterfall. Times count from the start of the log. */
struct request_step {
    enum step_kind kind;
    enum span_kind span_kind;
    const struct symbol *name; /* the span's, what was awaited, or the class that was waited for */
    const struct stack *stack; /* where it began; program_frame() works once roles are assigned */
    const char *peer;          /* null except for an HTTP call. It is private. */
    guint64 start_ns;
    guint64 end_ns;
    guint64 status;         /* of a span, or FIELD_ABSENT */
    guint64 id;             /* of a span or an await */
    guint64 parent;         /* the span around a span, or 0 */
    guint64 weight;         /* how many it stands for; over 1 only for a sampled await */
    guint depth;            /* how many spans are around it */
    gboolean is_unfinished; /* its end is not known, and END_NS is that of the request */
};

struct request {
    const struct thread *thread; /* on which it ended; this also tells its recording */
    const struct symbol *route;
    guint64 operation;
    guint64 trace_high;
    guint64 trace;
    guint64 status; /* or FIELD_ABSENT */
    guint64 start_ns;
    guint64 duration_ns;
    guint64 parts_ns[PART_COUNT];
    guint64 allocated;     /* in bytes, or FIELD_ABSENT */
    guint64 await_weight;  /* 0 if its awaits were not recorded */
    GArray *steps;         /* struct request_step, by their starts; null if it has none */
    guint64 omitted_steps; /* those that there was no room for */
};

/* Fills in all but the steps, from a `request` event. */
struct request request_of_event(const struct event *event);

/* The copy shares the steps. */
struct request *request_copy(const struct request *request);
void request_free(struct request *request);

static inline guint request_step_count(const struct request *request)
{
    return request->steps ? request->steps->len : 0;
}

/* The time from the request's start to the step's. */
static inline guint64 request_step_offset(const struct request *request,
                                          const struct request_step *step)
{
    return step->start_ns - MIN(step->start_ns, request->start_ns);
}

/* Whether its status is that of a server error. */
gboolean request_has_failed(const struct request *request);

/* Whether it became a WebSocket or the like, and so lasted as long as its connection. */
gboolean request_was_upgraded(const struct request *request);

/* Whether the request went on without waiting for STEP, as for a task that it only started. One
 * that failed or was given up may have waited for it until then. */
gboolean request_left_behind(const struct request *request, const struct request_step *step);

struct trace_id_text {
    char text[33];
};

/* Returns 32 hexadecimal digits. */
struct trace_id_text trace_id_text(guint64 high, guint64 low);

#endif
