#include "decoder/analyses/stack_filter.h"

enum verdict {
    VERDICT_KNOWN = 1 << 0,
    VERDICT_IN_ASSEMBLY = 1 << 1,
    VERDICT_HAS_NAME = 1 << 2,
};

struct stack_filter {
    const char *assembly;
    char *name_part;
    GArray *of_symbols; /* by index */
    GArray *of_stacks;
};

struct stack_filter *stack_filter_new(const struct filter *filter)
{
    struct stack_filter verdicts = {filter->assembly,
                                    filter->name ? g_strconcat("*", filter->name, "*", NULL) : NULL,
                                    g_array_new(FALSE, TRUE, 1), g_array_new(FALSE, TRUE, 1)};
    return g_memdup2(&verdicts, sizeof verdicts);
}

void stack_filter_free(struct stack_filter *verdicts)
{
    g_free(verdicts->name_part);
    g_array_unref(verdicts->of_symbols);
    g_array_unref(verdicts->of_stacks);
    g_free(verdicts);
}

static guint8 *entry(GArray *array, guint index)
{
    if (index >= array->len)
        g_array_set_size(array, index + 1);
    return &g_array_index(array, guint8, index);
}

static guint of_symbol(struct stack_filter *verdicts, const struct symbol *symbol)
{
    if (!symbol)
        return 0;
    guint8 *verdict = entry(verdicts->of_symbols, symbol->index);
    if (!*verdict)
        *verdict =
            VERDICT_KNOWN |
            (pattern_matches(verdicts->assembly, symbol->assembly) ? VERDICT_IN_ASSEMBLY : 0) |
            (pattern_matches(verdicts->name_part, symbol->name) ||
                     pattern_matches(verdicts->name_part, symbol->source_name)
                 ? VERDICT_HAS_NAME
                 : 0);
    return *verdict;
}

/* Walks outwards to the first frame that has the name or has been judged before. All the frames on
 * the way get its answer, so that no frame is walked twice. */
static gboolean has_name(struct stack_filter *verdicts, const struct stack *stack)
{
    const struct stack *settling = stack;
    while (settling->method && !*entry(verdicts->of_stacks, settling->index) &&
           !(of_symbol(verdicts, settling->method) & VERDICT_HAS_NAME))
        settling = settling->parent;
    guint found =
        (*entry(verdicts->of_stacks, settling->index) | of_symbol(verdicts, settling->method)) &
        VERDICT_HAS_NAME;
    for (; stack != settling; stack = stack->parent)
        *entry(verdicts->of_stacks, stack->index) = (guint8)(VERDICT_KNOWN | found);
    return found != 0;
}

gboolean stack_filter_wants(struct stack_filter *verdicts, const struct stack *stack,
                            const struct symbol *class)
{
    return (!verdicts->assembly ||
            ((of_symbol(verdicts, class) | of_symbol(verdicts, stack->method)) &
             VERDICT_IN_ASSEMBLY)) &&
           (!verdicts->name_part || (of_symbol(verdicts, class) & VERDICT_HAS_NAME) ||
            has_name(verdicts, stack));
}

enum thread_verdict {
    THREAD_NOT_ASKED,
    THREAD_WANTED,
    THREAD_UNWANTED
};

struct cell_filter {
    const struct filter *filter;
    struct stack_filter *stacks;
    enum thread_verdict *threads; /* by index */
};

static gboolean keep_cell(const struct cell *cell, gpointer data)
{
    const struct cell_filter *cells = data;
    if (!cell->route && filter_picks_requests(cells->filter))
        return FALSE;
    enum thread_verdict *verdict = &cells->threads[cell->thread->index];
    if (*verdict == THREAD_NOT_ASKED)
        *verdict =
            filter_wants_thread(cells->filter, cell->thread) ? THREAD_WANTED : THREAD_UNWANTED;
    return *verdict == THREAD_WANTED && stack_filter_wants(cells->stacks, cell->stack, cell->class);
}

void filter_apply(const struct filter *filter, const struct catalog *catalog, struct tally *tally)
{
    g_autofree enum thread_verdict *threads = g_new0(enum thread_verdict, catalog->thread_count);
    struct cell_filter cells = {filter, stack_filter_new(filter), threads};
    tally_retain(tally, keep_cell, &cells);
    stack_filter_free(cells.stacks);
}
