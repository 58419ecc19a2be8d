#include "decoder/analyses/request.h"

#include <inttypes.h>

/* Sums of a request's parts must not overflow, whatever a damaged log says. */
#define LONGEST_NS ((guint64)1 << 52)

enum {
    STATUS_SWITCHING_PROTOCOLS = 101,
    STATUS_TIMEOUT = 408,
    STATUS_CLIENT_CLOSED = 499,
};

const struct time_part_names time_part_names[PART_COUNT] = {
    [PART_CPU] = {"CPU", "cpu_ns"},
    [PART_BLOCKED] = {"blocked", "wait_ns"},
    [PART_AWAITING] = {"awaiting", "await_ns"},
    [PART_GC] = {"GC", "gc_ns"},
    [PART_UNEXPLAINED] = {"unexplained", "unexplained_ns"},
};

const char *const step_kind_names[STEP_KIND_COUNT] = {"span", "await", "wait", "cpu"};

struct request request_of_event(const struct event *event)
{
    const __typeof__(event->as.request) *row = &event->as.request;
    guint64 duration_ns = MIN(row->duration_ns, LONGEST_NS);
    guint64 end_ns = event->time_ns - MIN(event->time_ns, row->ago_ns);
    struct request request = {.thread = event->thread,
                              .route = row->route,
                              .operation = row->operation,
                              .trace_high = row->trace_high,
                              .trace = row->trace,
                              .status = row->status,
                              .start_ns = end_ns - MIN(end_ns, duration_ns),
                              .duration_ns = duration_ns,
                              .parts_ns = {[PART_CPU] = MIN(row->cpu_ns, LONGEST_NS),
                                           [PART_BLOCKED] = MIN(row->wait_ns, LONGEST_NS),
                                           [PART_AWAITING] = MIN(row->await_ns, LONGEST_NS),
                                           [PART_GC] = MIN(row->gc_ns, LONGEST_NS)},
                              .allocated = row->allocated,
                              .await_weight = MIN(row->await_weight, G_MAXUINT32)};
    guint64 explained_ns = 0;
    for (int part = 0; part < PART_UNEXPLAINED; part++)
        explained_ns += request.parts_ns[part];
    request.parts_ns[PART_UNEXPLAINED] = duration_ns - MIN(duration_ns, explained_ns);
    return request;
}

struct request *request_copy(const struct request *request)
{
    if (request->steps)
        g_array_ref(request->steps);
    return g_memdup2(request, sizeof *request);
}

void request_free(struct request *request)
{
    if (request->steps)
        g_array_unref(request->steps);
    g_free(request);
}

gboolean request_has_failed(const struct request *request)
{
    return request->status != FIELD_ABSENT && request->status >= 500;
}

gboolean request_was_upgraded(const struct request *request)
{
    return request->status == STATUS_SWITCHING_PROTOCOLS;
}

gboolean request_left_behind(const struct request *request, const struct request_step *step)
{
    const guint64 clock_error_ns = 100000;
    gboolean was_cut_short = request_has_failed(request) || request->status == STATUS_TIMEOUT ||
                             request->status == STATUS_CLIENT_CLOSED;
    return !was_cut_short &&
           (step->is_unfinished ||
            step->end_ns > request->start_ns + request->duration_ns + clock_error_ns);
}

struct trace_id_text trace_id_text(guint64 high, guint64 low)
{
    struct trace_id_text id;
    g_snprintf(id.text, sizeof id.text, "%016" PRIx64 "%016" PRIx64, high, low);
    return id;
}
