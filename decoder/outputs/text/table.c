#include "decoder/outputs/text/table.h"

#include "decoder/analyses/absence.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/units.h"

enum {
    COLUMN_WIDTH = 12,
    SHARE_WIDTH = 7,
    LINE_WIDTH = 110, /* a stack's frames share a line up to here */
};

/* Prints LINE first if TEXT would make it too long. */
static void append_wrapped(FILE *out, GString *line, gsize margin, const char *joint,
                           const GString *text)
{
    if (line->len > margin && line->len + text->len > LINE_WIDTH) {
        print_line(out, "%s", line->str);
        g_string_printf(line, "%*s", (int)margin + 2, "");
    }
    g_string_append_printf(line, "%s%s", joint, text->str);
}

static GString *spell_frame(const struct stack *stack, gboolean is_innermost)
{
    g_autofree char *short_name = is_innermost ? NULL : name_without_parameters(stack->method);
    GString *text = g_string_new(is_innermost ? stack->method->source_name : short_name);
    append_location(text, stack->location, "");
    if (is_innermost && !stack->location)
        append_start(text, stack->method);
    return text;
}

void print_frames(FILE *out, const char *lead, const struct stack_group *group,
                  gboolean row_is_site)
{
    g_autoptr(GString) line = g_string_new(lead);
    gsize margin = line->len;
    const struct stack *stack = group->stack;
    for (guint i = 0; i < group->depth && stack->method; i++, stack = group_caller(group, stack)) {
        if (i == 0 && row_is_site) {
            append_location(line, stack->location, "");
            continue;
        }
        g_autoptr(GString) frame = spell_frame(stack, i == 0);
        append_wrapped(out, line, margin, i > 0 ? " <- " : " ", frame);
    }
    if (group->program) {
        g_autoptr(GString) frame = spell_frame(group->program, FALSE);
        append_wrapped(out, line, margin, group->program == stack ? " <- " : " <- ... ", frame);
    }
    if (line->len == margin)
        g_string_append(line, row_is_site ? " [no managed caller]" : " [no managed frames]");
    print_line(out, "%s", line->str);
}

/* Whether the row's only stack would repeat what the row says. */
static gboolean adds_nothing(const GPtrArray *groups, const struct row *row)
{
    const struct stack_group *only = groups->len == 1 ? g_ptr_array_index(groups, 0) : NULL;
    return only && only->stack->method == row->symbol && !group_caller(only, only->stack)->method;
}

void print_stacks(FILE *out, const struct topic *layout, const struct row *row, guint64 whole,
                  const struct report_view *view)
{
    /* If the calls or waits were all shorter than the clock's step, they are ranked by their
     * number. */
    enum measure by = row->weight > 0 ? layout->metrics[0].measure : MEASURE_COUNT;
    if (view->stacks == 0 || row->self.of[by] == 0)
        return;
    struct stack_group shape = {.depth = view->frames, .adds_program = view->to_program};
    g_autoptr(GPtrArray) groups = rank_stacks(row, shape, by);
    if (view->by_program && adds_nothing(groups, row))
        return;
    for (guint i = 0; i < MIN(groups->len, view->stacks); i++) {
        const struct stack_group *group = g_ptr_array_index(groups, i);
        g_autofree char *lead = g_strdup_printf("%*s ", COLUMN_WIDTH + SHARE_WIDTH,
                                                as_share(group->weight, row->self.of[by]).text);
        if (i == 0 || view->minor_stacks || (row->weight > 0 && group->weight > whole / 100))
            print_frames(out, lead, group, group->stack->method == row->symbol);
    }
}

/* Gives the headings if ROW is null. The first column is followed by its share of WHOLE. */
GString *spell_figures(const struct topic *layout, const struct row *row, guint64 whole)
{
    GString *line = g_string_new(NULL);
    for (guint i = 0; i < METRIC_LIMIT; i++) {
        const struct metric *metric = &layout->metrics[i];
        if (!metric->heading)
            continue;
        g_string_append_printf(line, " %*s", COLUMN_WIDTH - 1,
                               row ? as_measure(metric->measure, row_amount(row, metric)).text
                                   : metric->heading);
        if (i == 0)
            g_string_append_printf(line, "%*s", SHARE_WIDTH,
                                   row ? as_share(row->weight, whole).text : "share");
    }
    return g_string_append(line, "  ");
}

void print_table_heading(FILE *out, const struct topic *layout, const char *subject)
{
    g_autoptr(GString) line = spell_figures(layout, NULL, 0);
    fprintf(out, "\n%s\n%s%s\n", layout->title, line->str, subject);
}

gboolean is_left_out(const struct report_view *view, guint index, guint64 weight, guint64 heaviest)
{
    const guint64 greatest_ratio = 100;
    return index >= view->rows || (view->is_brief && weight < heaviest / greatest_ratio);
}

/* Leaves out the methods that have nothing of their own, and appear only through their callees.
 * Groups are few, and the program's may be such a one, so they stay. */
static void drop_mere_callers(GPtrArray *rows)
{
    for (guint i = rows->len; i-- > 0;) {
        const struct row *row = g_ptr_array_index(rows, i);
        if (row->cells->len == 0 && !row->symbol->is_group)
            g_ptr_array_remove_index(rows, i);
    }
}

gboolean print_table(FILE *out, const struct topic *layout, const struct tally *tally,
                     const struct catalog *catalog, const struct report_view *view)
{
    enum measure measure = layout->metrics[0].measure;
    g_autoptr(GPtrArray) rows =
        rank_rows(tally, catalog, topic_has(layout, TOPIC_BY_CLASS), measure);
    if (view->by_total)
        sort_by_total(rows);
    else if (view->rows != G_MAXUINT)
        drop_mere_callers(rows);
    if (rows->len == 0)
        return FALSE;

    guint64 whole = tally_total(tally).of[measure];
    print_table_heading(out, layout, layout->subject);
    const struct row *first = g_ptr_array_index(rows, 0);
    guint shown = 0;
    for (; shown < rows->len; shown++) {
        const struct row *row = g_ptr_array_index(rows, shown);
        guint64 weight = row->symbol->is_group ? MAX(row->weight, row->total_weight) : row->weight;
        if (is_left_out(view, shown, weight, first->weight))
            break;
        g_autoptr(GString) line = spell_figures(layout, row, whole);
        g_autofree char *short_name =
            view->is_brief && layout->id == TOPIC_JIT ? name_without_parameters(row->symbol) : NULL;
        g_string_append(line, short_name ? short_name : row->symbol->source_name);
        append_start(line, row->symbol);
        print_line(out, "%s", line->str);
        if (topic_has(layout, TOPIC_SHOWS_STACKS))
            print_stacks(out, layout, row, whole, view);
    }
    print_remainder(out, shown, rows->len);
    return TRUE;
}

void print_empty_topic(FILE *out, const struct profile *profile, const struct topic *topic,
                       const struct report_view *view)
{
    if (!view->names_empty_topics)
        return;
    g_autofree char *reason = topic->id == TOPIC_HEAPSHOTS ? explain_no_heap_shot(profile)
                                                           : explain_empty_topic(profile, topic);
    fputc('\n', out);
    print_line(out, "%s: nothing to show; %s", topic->title, reason);
}

void print_remainder(FILE *out, guint shown, guint count)
{
    if (count > shown)
        fprintf(out, "%*s and %s more (--top=N shows N)\n", COLUMN_WIDTH, "...",
                as_count(count - shown).text);
}
