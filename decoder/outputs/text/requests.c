#include "decoder/outputs/text/requests.h"

#include "decoder/analyses/slow_requests.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/text/table.h"
#include "decoder/outputs/text/waterfall.h"

static const int part_widths[PART_COUNT] = {5, 8, 9, 5, 12};

static void append_split_headings(GString *line)
{
    for (int part = 0; part < PART_COUNT; part++)
        g_string_append_printf(line, "%*s", part_widths[part], time_part_names[part].heading);
    g_string_append_printf(line, " %9s  ", "allocated");
}

static void append_split(GString *line, const guint64 parts_ns[PART_COUNT], guint64 whole_ns,
                         guint64 allocated)
{
    for (int part = 0; part < PART_COUNT; part++)
        g_string_append_printf(line, " %*.0f%%", part_widths[part] - 2,
                               100 * (double)parts_ns[part] / (double)MAX(whole_ns, 1));
    g_string_append_printf(line, " %9s  ",
                           allocated == FIELD_ABSENT ? "-" : as_bytes(allocated).text);
}

static void print_route_row(FILE *out, const struct route_summary *route)
{
    const struct latencies *latencies = &route->latencies;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, " %11s %8s %8s %8s", as_count(latencies->count).text,
                    as_time(latencies_percentile(latencies, 50)).text,
                    as_time(latencies_percentile(latencies, 99)).text,
                    as_time(latencies->longest_ns).text);
    append_split(line, route->parts_ns, route->total_ns,
                 route->allocated == FIELD_ABSENT ? FIELD_ABSENT
                                                  : route->allocated / latencies->count);
    g_string_append(line, route->name->name);
    if (route->error_count > 0)
        g_string_append_printf(line, " (%s failed)", as_count(route->error_count).text);
    print_line(out, "%s", line->str);
}

static void print_routes(FILE *out, const GPtrArray *routes, guint limit)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, " %11s %8s %8s %8s", "requests", "median", "99%", "longest");
    append_split_headings(line);
    fprintf(out, "\nRequests, the route with the most time first\n%sroute\n", line->str);
    for (guint i = 0; i < MIN(routes->len, limit); i++)
        print_route_row(out, routes->pdata[i]);
    print_remainder(out, limit, routes->len);
}

static void print_request_row(FILE *out, const struct request *request, const char *remark)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, " %11s %8s %8s", as_time(request->duration_ns).text,
                    as_time(request->start_ns).text,
                    request->status == FIELD_ABSENT ? "-" : as_count(request->status).text);
    append_split(line, request->parts_ns, request->duration_ns, request->allocated);
    print_line(out, "%s%s%s", line->str, trace_id_text(request->trace_high, request->trace).text,
               remark);
}

static void print_slowest(FILE *out, const struct route_summary *route, guint limit)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, " %11s %8s %8s", "duration", "start", "status");
    append_split_headings(line);
    fputc('\n', out);
    print_line(out, "%s: the slowest requests", route->name->name);
    fprintf(out, "%strace id, for --request\n", line->str);
    for (guint i = 0; i < MIN(route->slowest->len, limit); i++)
        print_request_row(out, route->slowest->pdata[i], "");
    if (route->typical->len > 0)
        print_request_row(out, route->typical->pdata[0], " (typical)");
}

static void print_difference(FILE *out, struct figure (*as)(guint64), double slow, double typical,
                             const char *what)
{
    print_line(
        out, " %11s %8s %9s  %s", as(whole_number(slow)).text, as(whole_number(typical)).text,
        as_change(as, (gint64)whole_number(slow) - (gint64)whole_number(typical)).text, what);
}

static void print_excess(FILE *out, const struct slow_excess *excess)
{
    const struct route_activity *slow = excess->slow;
    g_autoptr(GString) what = g_string_new("  ");
    append_step_name(what, slow->kind, slow->name, NULL);
    append_step_place(what, slow->method, slow->line);
    if (slow->kind != STEP_CPU && slow->sums.count > 1.5 * excess->typical.count)
        g_string_append_printf(what, ", %.1f times against %.1f", slow->sums.count,
                               excess->typical.count);
    print_difference(out, as_time, slow->sums.ns, excess->typical.ns, what->str);
}

static void print_comparison(FILE *out, const struct route_summary *route,
                             const struct profile *profile, guint limit)
{
    struct slow_requests comparison;
    if (!compare_slow_requests(&comparison, route, profile->catalog))
        return;
    const struct request_group *slow = &comparison.slow;
    const struct request_group *typical = &comparison.typical;
    fprintf(out, "  The slowest 1%% (%s) against the middle half, for each request\n",
            as_many(whole_number(slow->count), "request", "requests").text);
    fprintf(out, " %11s %8s %9s\n", "slow", "typical", "more");
    print_difference(out, as_time, slow->duration_ns, typical->duration_ns, "duration");
    for (int part = 0; part < PART_COUNT; part++)
        if (slow->parts_ns[part] > slow->duration_ns / 100 ||
            typical->parts_ns[part] > slow->duration_ns / 100)
            print_difference(out, as_time, slow->parts_ns[part], typical->parts_ns[part],
                             time_part_names[part].heading);
    if (route->allocated != FIELD_ABSENT)
        print_difference(out, as_bytes, slow->allocated, typical->allocated, "allocated");
    for (guint i = 0; i < MIN(comparison.excesses->len, limit); i++)
        print_excess(out, &g_array_index(comparison.excesses, struct slow_excess, i));
    if (comparison.lacks_awaits && profile->awaits.is_in_log)
        fputs("  Awaits are not compared, as they were not recorded for both kinds of request.\n",
              out);
    slow_requests_clear(&comparison);
}

static void print_spans(FILE *out, const struct route_summary *route, struct catalog *catalog,
                        guint limit)
{
    g_autoptr(GPtrArray) spans = route_spans(route, catalog);
    if (spans->len > 0)
        fprintf(out, "  Spans, for each request\n %11s %8s %9s  span\n", "time", "share", "count");
    for (guint i = 0; i < MIN(spans->len, limit); i++) {
        const struct route_activity *span = spans->pdata[i];
        print_line(out, " %11s %8s %9.2f  %s%s%s", as_time(whole_number(span->sums.ns)).text,
                   as_share(whole_number(span->sums.covered_ns * (double)route->latencies.count),
                            route->total_ns)
                       .text,
                   span->sums.count, span->name->name, span->peer ? " to " : "",
                   span->peer ? span->peer : "");
    }
    print_remainder(out, limit, spans->len);
}

static void print_selected(FILE *out, const struct profile *profile, const struct report_view *view)
{
    const struct requests *requests = &profile->requests;
    const GPtrArray *selected = requests->selected;
    for (guint i = 0; i < MIN(selected->len, view->rows); i++)
        print_waterfall(out, selected->pdata[i], view->rows, profile->awaits.is_in_log);
    print_remainder(out, MIN(selected->len, view->rows), (guint)MIN(requests->count, G_MAXUINT));
}

void print_requests(FILE *out, const struct profile *profile, const struct report_view *view)
{
    const struct requests *requests = &profile->requests;
    if (requests->count == 0) {
        print_empty_topic(out, profile, &topics[TOPIC_REQUESTS], view);
        return;
    }
    if (profile->filter->request) {
        print_selected(out, profile, view);
        return;
    }
    print_routes(out, requests->routes, view->rows);
    if (view->is_brief) {
        fputs("  --section=requests lists the slowest requests, and what they did more of\n", out);
        return;
    }
    for (guint i = 0; i < MIN(requests->routes->len, view->rows); i++) {
        const struct route_summary *route = requests->routes->pdata[i];
        print_slowest(out, route, view->rows);
        print_comparison(out, route, profile, view->rows);
        print_spans(out, route, profile->catalog, view->rows);
    }
}
