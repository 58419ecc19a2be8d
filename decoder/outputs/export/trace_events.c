#include "decoder/outputs/export/trace_events.h"

#include "decoder/outputs/json/json.h"

#include <inttypes.h>

void trace_put_microseconds(struct trace *trace, const char *key, guint64 ns)
{
    fprintf(trace->out, ",\"%s\":%" PRIu64 ".%03u", key, ns / 1000, (guint)(ns % 1000));
}

/* DevTools finds an end as start + (end - start) in floating point, and drops a slice if rounding
 * makes it outlast its parent. That sum can be wrong only in a tie, which rounds to an even last
 * bit. So every time is written with an even last bit. */
static void put_time(struct trace *trace, guint64 ns)
{
    union {
        double value;
        guint64 bits;
    } microseconds = {(double)ns / 1000};
    if (microseconds.bits % 2 == 0) {
        trace_put_microseconds(trace, "ts", ns);
    } else {
        microseconds.bits++;
        fprintf(trace->out, ",\"ts\":%.17g", microseconds.value);
    }
}

void trace_open_event(struct trace *trace, char phase, const char *name, const char *category,
                      struct track track, guint64 time_ns)
{
    fprintf(trace->out,
            "%s\n{\"ph\":\"%c\",\"name\":%s,\"cat\":\"%s\",\"pid\":%" PRIu64 ",\"tid\":%" PRIu64,
            trace->has_events ? "," : "", phase, name, category, track.pid, track.tid);
    put_time(trace, time_ns);
    trace->has_events = TRUE;
}

void trace_name(struct trace *trace, const char *what, struct track track, const char *name)
{
    g_autofree char *event = g_strdup_printf("\"%s_name\"", what);
    g_autofree char *quoted = json_quote(name);
    trace_open_event(trace, 'M', event, "__metadata", track, 0);
    fprintf(trace->out, ",\"args\":{\"name\":%s}}", quoted);
}
