#include "decoder/outputs/text/table.h"

#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/units.h"

enum {
    COLUMN_WIDTH = 12,
    SHARE_WIDTH = 7,
    LINE_WIDTH = 110, /* a stack's frames share a line up to here */
};

struct figure as_measure(enum measure measure, guint64 amount)
{
    if (measure == MEASURE_BYTES)
        return as_bytes(amount);
    return measure == MEASURE_NS ? as_time(amount) : as_count(amount);
}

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
    g_autofree char *name = readable_name(stack->method, is_innermost);
    GString *text = g_string_new(name);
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

static void print_stacks(FILE *out, const struct table_layout *layout, const struct row *row,
                         guint64 whole, const struct report_view *view)
{
    /* Calls or waits that were all shorter than the clock's step go by their number. */
    enum measure by = row->weight > 0 ? layout->columns[0].measure : MEASURE_COUNT;
    g_autoptr(GPtrArray) groups =
        (view->to_program ? rank_stacks_to_program : rank_stacks)(row, view->frames, by);
    for (guint i = 0; i < MIN(groups->len, view->stacks); i++) {
        const struct stack_group *group = g_ptr_array_index(groups, i);
        g_autofree char *lead = g_strdup_printf("%*s ", COLUMN_WIDTH + SHARE_WIDTH,
                                                as_share(group->weight, row->self.of[by]).text);
        if (i == 0 || view->minor_stacks || (row->weight > 0 && group->weight > whole / 100))
            print_frames(out, lead, group, !layout->by_class);
    }
}

/* Prints the headings if ROW is null. */
static void print_row(FILE *out, const struct table_layout *layout, const struct row *row,
                      guint64 whole)
{
    g_autoptr(GString) line = g_string_new(NULL);
    for (const struct column *column = layout->columns; column->heading; column++) {
        const struct amounts *amounts = !row ? NULL : column->inclusive ? &row->total : &row->self;
        g_string_append_printf(line, " %*s", COLUMN_WIDTH - 1,
                               row ? as_measure(column->measure, amounts->of[column->measure]).text
                                   : column->heading);
        if (column == layout->columns)
            g_string_append_printf(line, "%*s", SHARE_WIDTH,
                                   row ? as_share(row->weight, whole).text : "share");
    }
    g_autofree char *name = row ? readable_name(row->symbol, TRUE) : g_strdup(layout->subject);
    g_string_append_printf(line, "  %s", name);
    if (row)
        append_start(line, row->symbol);
    print_line(out, "%s", line->str);
}

/* Methods with nothing of their own rank among the last. */
static void drop_mere_callers(GPtrArray *rows)
{
    for (guint i = rows->len; i-- > 0;)
        if (((struct row *)g_ptr_array_index(rows, i))->cells->len == 0)
            g_ptr_array_remove_index(rows, i);
}

void print_table(FILE *out, const struct table_layout *layout, const struct tally *tally,
                 const struct catalog *catalog, const struct report_view *view)
{
    enum measure measure = layout->columns[0].measure;
    g_autoptr(GPtrArray) rows =
        (layout->by_class ? rank_classes : rank_methods)(tally, catalog, measure);
    if (view->by_total)
        sort_by_total_time(rows);
    else if (view->rows != G_MAXUINT)
        drop_mere_callers(rows);
    if (rows->len == 0) {
        if (view->names_empty_sections)
            fprintf(out, "\n%s: nothing to show; %s records this\n", layout->title, layout->source);
        return;
    }

    guint64 whole = tally_total(tally).of[measure];
    fprintf(out, "\n%s\n", layout->title);
    print_row(out, layout, NULL, whole);
    for (guint i = 0; i < MIN(rows->len, view->rows); i++) {
        const struct row *row = g_ptr_array_index(rows, i);
        print_row(out, layout, row, whole);
        if (layout->with_stacks && (row->weight > 0 || row->self.of[MEASURE_COUNT] > 0))
            print_stacks(out, layout, row, whole, view);
    }
    print_remainder(out, view->rows, rows->len);
}

void print_remainder(FILE *out, guint shown, guint count)
{
    if (count > shown)
        fprintf(out, "%*s and %s more (--top=N shows N)\n", COLUMN_WIDTH, "...",
                as_count(count - shown).text);
}
