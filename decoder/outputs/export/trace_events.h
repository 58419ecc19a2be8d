/* The syntax of trace-event JSON. Times are in nanoseconds since the start of the trace. */
#ifndef DECODER_OUTPUTS_EXPORT_TRACE_EVENTS_H
#define DECODER_OUTPUTS_EXPORT_TRACE_EVENTS_H

#include <glib.h>
#include <stdio.h>

struct trace {
    FILE *out;
    gboolean has_events;
};

struct track {
    guint64 pid;
    guint64 tid;
};

/* Writes an event up to its last member, with no brace after it. NAME is a JSON string. */
void trace_open_event(struct trace *trace, char phase, const char *name, const char *category,
                      struct track track, guint64 time_ns);
void trace_put_microseconds(struct trace *trace, const char *key, guint64 ns);

/* WHAT is "process" or "thread". */
void trace_name(struct trace *trace, const char *what, struct track track, const char *name);

#endif
