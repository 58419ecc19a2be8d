#include "decoder/outputs/text/culprits.h"

#include "decoder/analyses/culprit_rows.h"
#include "decoder/analyses/wait_kinds.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/names.h"
#include "decoder/outputs/text/table.h"

#include <string.h>

enum {
    CLASS_WIDTH = 48
};

/* A share is spelled out unless it is nearly all of the row. */
static void append_part(GString *line, guint64 part, guint64 whole)
{
    g_string_append(line, ", ");
    if (part < whole - whole / 10)
        g_string_append_printf(line, "%.0f%% ", 100 * (double)part / (double)whole);
}

static void append_description(GString *line, const struct topic *layout,
                               const struct culprit *culprit)
{
    append_method_at(line, culprit->method, culprit->line);
    if (culprit->class) {
        const char *name = culprit->class->source_name;
        g_autofree char *short_name = name_without_namespace(culprit->class);
        append_part(line, culprit->class_weight, culprit->weight);
        g_string_append(line, strlen(name) > CLASS_WIDTH ? short_name : name);
    }
    /* The kind of a wait has named the call already. */
    if (culprit->beneath && !(layout->id == TOPIC_WAITS && is_waiting_frame(culprit->beneath))) {
        g_autofree char *callee = name_without_namespace(culprit->beneath);
        append_part(line, culprit->beneath_weight, culprit->weight);
        g_string_append_printf(line, "in %s", callee);
    }
}

/* Returns the culprit's cells with all that lies beneath the program's frame cut down to the one
 * method that it called. */
static struct tally *cut_at_callee(const struct culprit *culprit, struct catalog *catalog)
{
    struct tally *cut = tally_new();
    for (guint i = 0; i < culprit->cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(culprit->cells, i);
        struct blame blame = blame_stack(cell->stack, catalog);
        const struct stack *stack = blame.frame ? blame.frame : catalog->root;
        if (blame.beneath)
            stack = catalog_stack(catalog, stack, blame.beneath);
        if (stack->method)
            amounts_add(tally_at(cut, NULL, stack, NULL), &cell->amounts);
    }
    return cut;
}

static void print_paths(FILE *out, const struct topic *layout, const struct culprit *culprit,
                        guint64 whole, struct catalog *catalog, const struct report_view *view)
{
    struct tally *cut = view->to_program ? cut_at_callee(culprit, catalog) : NULL;
    struct row row = {.symbol = culprit->method,
                      .self = culprit->amounts,
                      .weight = culprit->weight,
                      .cells = cut ? cut->cells : culprit->cells};
    print_stacks(out, layout, &row, whole, view);
    g_clear_pointer(&cut, tally_free);
}

gboolean print_culprits(FILE *out, const struct topic *layout, const struct tally *tally,
                        struct catalog *catalog, const struct report_view *view)
{
    g_autoptr(GPtrArray) culprits =
        rank_culprits(tally->cells, catalog, layout->metrics[0].measure);
    if (culprits->len == 0)
        return FALSE;
    guint64 whole = tally_total(tally).of[layout->metrics[0].measure];
    g_autoptr(GArray) rows = culprit_rows(layout, culprits, view->rows, tally, catalog);
    print_table_heading(out, layout, "the program's method, and what it was doing");
    guint shown = 0;
    for (; shown < rows->len; shown++) {
        const struct culprit *culprit = g_ptr_array_index(culprits, shown);
        if (is_left_out(view, shown, culprit->weight, g_array_index(rows, struct row, 0).weight))
            break;
        g_autoptr(GString) line =
            spell_figures(layout, &g_array_index(rows, struct row, shown), whole);
        append_description(line, layout, culprit);
        print_line(out, "%s", line->str);
        if (view->stacks > 0)
            print_paths(out, layout, culprit, whole, catalog, view);
    }
    print_remainder(out, shown, culprits->len);
    return TRUE;
}
