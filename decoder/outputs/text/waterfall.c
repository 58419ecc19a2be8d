#include "decoder/outputs/text/waterfall.h"

#include "decoder/analyses/attribution.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/text/table.h"

#include <inttypes.h>

enum {
    BAR_WIDTH = 24,
    STEPS_FOR_EACH_ROW = 10,
    DEEPEST_INDENT = 8,
};

void append_step_name(GString *out, enum step_kind kind, const struct symbol *name,
                      const char *peer)
{
    static const char *const leads[STEP_KIND_COUNT] = {[STEP_SPAN] = "span ",
                                                       [STEP_AWAIT] = "await ",
                                                       [STEP_WAIT] = "wait for ",
                                                       [STEP_CPU] = "CPU"};
    g_string_append(out, leads[kind]);
    if (name) {
        /* A wait such as Task.Result is of no assembly, and has no namespace to leave out. */
        gboolean is_whole = kind == STEP_SPAN || (kind == STEP_WAIT && !*name->assembly);
        g_autofree char *short_name = is_whole ? NULL : name_without_namespace(name);
        g_string_append(out, short_name ? short_name : name->name);
    }
    if (peer)
        g_string_append_printf(out, " to %s", peer);
}

void append_step_place(GString *out, const struct symbol *method, const struct location *line)
{
    g_autofree char *name = name_without_namespace(method);
    g_string_append_printf(out, " in %s", name);
    if (line)
        append_whereabouts(out, method, line);
}

static void append_bar(GString *line, const struct request *request, guint64 start_ns,
                       guint64 end_ns)
{
    double scale = BAR_WIDTH / (double)MAX(request->duration_ns, 1);
    double from = MIN(scale * (double)start_ns, BAR_WIDTH - 1);
    double to = scale * (double)end_ns;
    g_string_append_c(line, '|');
    for (int i = 0; i < BAR_WIDTH; i++)
        g_string_append_c(line, i == (int)from || (i > from && i + 0.5 < to) ? '#' : ' ');
    g_string_append(line, "|  ");
}

static void print_step(FILE *out, const struct request *request, const struct request_step *step)
{
    guint64 offset_ns = request_step_offset(request, step);
    guint64 ns = step->end_ns - step->start_ns;
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, " %11s %8s  ", as_time(offset_ns).text, as_time(ns).text);
    append_bar(line, request, offset_ns, offset_ns + ns);
    g_string_append_printf(line, "%*s", 2 * (int)MIN(step->depth, DEEPEST_INDENT), "");
    append_step_name(line, step->kind, step->name, step->peer);
    if (step->status != FIELD_ABSENT)
        g_string_append_printf(line, " (status %" PRIu64 ")", step->status);
    if (step->is_unfinished)
        g_string_append(line, " (never ended)");
    const struct stack *frame = program_frame(step->stack);
    if (frame)
        append_step_place(line, frame->method, frame->location);
    print_line(out, "%s", line->str);
}

static void print_heading(FILE *out, const struct request *request)
{
    g_autoptr(GString) line = g_string_new(NULL);
    g_string_printf(line, "Request %s: %s took %s, from %s into process %" PRIu64,
                    trace_id_text(request->trace_high, request->trace).text, request->route->name,
                    as_time(request->duration_ns).text, as_time(request->start_ns).text,
                    request->thread->recording->pid);
    if (request->status != FIELD_ABSENT)
        g_string_append_printf(line, ", status %" PRIu64, request->status);
    fputc('\n', out);
    print_line(out, "%s", line->str);
    for (int part = 0; part < PART_COUNT; part++)
        fprintf(out, "%s%s %s", part > 0 ? ", " : "  ", time_part_names[part].heading,
                as_time(request->parts_ns[part]).text);
    if (request->allocated != FIELD_ABSENT)
        fprintf(out, "; allocated %s", as_bytes(request->allocated).text);
    fputc('\n', out);
}

void print_waterfall(FILE *out, const struct request *request, guint rows, gboolean log_has_awaits)
{
    guint count = request_step_count(request);
    guint shown = (guint)MIN(count, (guint64)rows * STEPS_FOR_EACH_ROW);
    print_heading(out, request);
    if (count > 0)
        fprintf(out, " %11s %8s\n", "start", "time");
    for (guint i = 0; i < shown; i++)
        print_step(out, request, &g_array_index(request->steps, struct request_step, i));
    if (shown < count)
        fprintf(out, "%12s and %s more (--top=all shows them)\n", "...",
                as_count(count - shown).text);
    if (request->omitted_steps > 0)
        fprintf(out, "  %s more steps were too many to keep.\n",
                as_count(request->omitted_steps).text);
    if (request->await_weight == 0 && request->parts_ns[PART_AWAITING] > 0)
        fputs(log_has_awaits
                  ? "  Its awaits are not shown: under load, only those of some requests are "
                    "recorded.\n"
                  : "  Its awaits are not shown, as the log has none; on .NET, the option awaits "
                    "records them.\n",
              out);
}
