#include "decoder/analyses/filter.h"

/* The filter's answers for everything in a catalog, by index. */
struct verdicts {
    const struct filter *filter;
    guint8 *in_assembly;
    guint8 *has_name;
    guint8 *stack_has_name;
    gint8 *thread_wanted; /* 0 until asked, then 1 or -1 */
};

gboolean filter_is_active(const struct filter *filter)
{
    return filter->thread || filter->assembly || filter->name || filter->from_ns > 0 ||
           filter->to_ns != G_MAXUINT64;
}

static gboolean matches(const char *pattern, const char *text)
{
    if (!pattern)
        return TRUE;
    g_autofree char *folded_pattern = g_utf8_casefold(pattern, -1);
    g_autofree char *folded_text = g_utf8_casefold(text, -1);
    return g_pattern_match_simple(folded_pattern, folded_text);
}

gboolean filter_wants_thread(const struct filter *filter, const struct thread *thread)
{
    guint64 number;
    if (filter->thread &&
        g_ascii_string_to_unsigned(filter->thread, 10, 1, G_MAXUINT64, &number, NULL) &&
        (number == thread->id || number == thread->tid))
        return TRUE;
    g_autofree char *label = thread_label(thread);
    return matches(filter->thread, label);
}

static gboolean keep_cell(const struct cell *cell, gpointer data)
{
    const struct verdicts *verdicts = data;
    gint8 *thread_wanted = &verdicts->thread_wanted[cell->thread->index];
    if (*thread_wanted == 0)
        *thread_wanted = filter_wants_thread(verdicts->filter, cell->thread) ? 1 : -1;

    const struct symbol *site = cell->stack->method;
    gboolean in_assembly = !verdicts->filter->assembly ||
                           (cell->class && verdicts->in_assembly[cell->class->index]) ||
                           (site && verdicts->in_assembly[site->index]);
    gboolean has_name = !verdicts->filter->name ||
                        (cell->class && verdicts->has_name[cell->class->index]) ||
                        verdicts->stack_has_name[cell->stack->index];
    return *thread_wanted > 0 && in_assembly && has_name;
}

void filter_apply(const struct filter *filter, const struct catalog *catalog, struct tally *tally)
{
    if (tally->cells->len == 0)
        return;
    g_autofree guint8 *in_assembly = g_new0(guint8, catalog->symbols->len);
    g_autofree guint8 *has_name = g_new0(guint8, catalog->symbols->len);
    g_autofree guint8 *stack_has_name = g_new0(guint8, catalog->stacks->len);
    g_autofree gint8 *thread_wanted = g_new0(gint8, catalog->thread_count);
    g_autofree char *part = filter->name ? g_strconcat("*", filter->name, "*", NULL) : NULL;

    for (guint i = 0; i < catalog->symbols->len; i++) {
        const struct symbol *symbol = g_ptr_array_index(catalog->symbols, i);
        in_assembly[i] = (guint8)matches(filter->assembly, symbol->assembly);
        has_name[i] = (guint8)matches(part, symbol->name);
    }
    for (guint i = 1; i < catalog->stacks->len; i++) {
        const struct stack *stack = g_ptr_array_index(catalog->stacks, i);
        stack_has_name[i] = stack_has_name[stack->parent->index] | has_name[stack->method->index];
    }
    tally_retain(tally, keep_cell,
                 &(struct verdicts){filter, in_assembly, has_name, stack_has_name, thread_wanted});
}
