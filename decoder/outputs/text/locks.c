#include "decoder/outputs/text/locks.h"

#include "decoder/analyses/absence.h"
#include "decoder/outputs/escape.h"
#include "decoder/outputs/holder_text.h"
#include "decoder/outputs/names.h"

enum {
    BRIEF_LOCKS = 3,
    BRIEF_WAIT_NS = 10000000, /* a lock with less is not for the first look */
    SHOWN_WAITERS = 2,
    SHOWN_HOLDERS = 3,
    MARGIN = 19,
};

static void append_waiters(GString *line, const GPtrArray *waiters)
{
    for (guint i = 0; i < MIN(waiters->len, SHOWN_WAITERS); i++) {
        const struct culprit *waiter = g_ptr_array_index(waiters, i);
        g_string_append(line, i == 0 ? ", wanted by " : " and ");
        append_method_at(line, waiter->method, waiter->line);
    }
    if (waiters->len > SHOWN_WAITERS)
        g_string_append_printf(line, " and %u more", waiters->len - SHOWN_WAITERS);
}

/* The native frames under a wait tell nothing more. */
static void print_holders_stack(FILE *out, const struct lock_holder *holder,
                                const struct report_view *view)
{
    const struct stack *stack = holder->heaviest->stack;
    while (holder->wait && stack->depth > 1 && stack->method->kind == SYMBOL_NATIVE)
        stack = stack->parent;
    g_autofree char *thread = thread_label(holder->heaviest->thread);
    print_line(out, "%*s    for example on %s:", MARGIN, "", thread);
    g_autofree char *lead = g_strdup_printf("%*s   ", MARGIN, "");
    print_frames(out, lead, &(struct stack_group){.stack = stack, .depth = view->frames}, FALSE);
}

static void print_holders(FILE *out, const struct lock_row *row, const struct report_view *view)
{
    guint64 whole = row->amounts.of[MEASURE_NS];
    guint limit = view->is_brief ? 1 : MAX(view->stacks, SHOWN_HOLDERS);
    for (guint i = 0; i < MIN(row->holders->len, limit); i++) {
        const struct lock_holder *holder = &g_array_index(row->holders, struct lock_holder, i);
        if (i > 0 && holder->ns < whole / 100 && !view->minor_stacks)
            break;
        g_autofree char *text = describe_holder(holder);
        print_line(out, "%*s  held by %s", MARGIN, as_share(holder->ns, whole).text, text);
        if (!view->is_brief && view->stacks > 0)
            print_holders_stack(out, holder, view);
    }
    if (row->holders->len == 0 && row->lock->holder && !view->is_brief) {
        g_autofree char *thread = thread_label(row->lock->holder);
        print_line(out, "%*s  last held by %s, of which there is no sample", MARGIN, "", thread);
    }
}

void print_each_lock(FILE *out, const struct profile *profile, const struct report_view *view)
{
    struct topic layout = topics[TOPIC_LOCKS];
    layout.title = "Each lock, and who held it (sampled)";
    guint count;
    g_autoptr(GPtrArray) rows =
        rank_locks(&profile->locks, view->is_brief ? BRIEF_LOCKS : view->rows, &count);
    guint64 whole = tally_total(profile->tallies[TOPIC_LOCKS]).of[MEASURE_NS];
    guint shown = 0;
    for (; shown < rows->len; shown++) {
        const struct lock_row *row = g_ptr_array_index(rows, shown);
        struct row figures = {.self = row->amounts, .weight = row->amounts.of[MEASURE_NS]};
        if (view->is_brief &&
            (figures.weight < MAX(BRIEF_WAIT_NS, whole / 100) || row->holders->len == 0))
            break;
        if (shown == 0)
            print_table_heading(out, &layout, "lock");
        g_autoptr(GString) line = spell_figures(&layout, &figures, whole);
        g_string_append(line, row->lock->class->source_name);
        append_waiters(line, row->waiters);
        print_line(out, "%s", line->str);
        print_holders(out, row, view);
    }
    if (!view->is_brief)
        print_remainder(out, shown, count);
    if (view->names_empty_topics && topic_was_off(profile, &topics[TOPIC_WAITS]))
        fputs(
            "  Waits for tasks, semaphores, reader-writer locks, mutexes and events are not among "
            "these; the option waits records them\n",
            out);
}
