/* Waits for locks that never ended. */
#include "decoder/analyses/stack_filter.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"
#include "decoder/outputs/holder_text.h"

enum {
    NAMED_THREADS = 3 /* of a deadlock */
};

gboolean is_stuck(const struct survey *survey, const struct unfinished *open)
{
    guint64 end_ns = open->thread->recording->duration_ns;
    return open->lock && survey->profile->filter->to_ns >= end_ns &&
           open->waited_ns >= CLAMP(end_ns / 2, MILLISECONDS(100), MILLISECONDS(1000));
}

/* A sentence on who held the lock that WAITER wanted, or nothing if that is not known. */
static char *holder_phrase(const struct survey *survey, const struct thread *waiter)
{
    const GArray *all = survey->profile->unfinished;
    for (guint i = 0; i < all->len; i++) {
        const struct unfinished *open = &g_array_index(all, struct unfinished, i);
        if (open->thread != waiter || !unfinished_holder(open))
            continue;
        g_autofree char *thread = thread_label(unfinished_holder(open));
        const struct stack *stack = open->which_lock->holders_stack;
        if (!stack || !program_frame(stack))
            return g_strdup_printf(" The holder was %s.", thread);
        struct lock_holder holder = blame_holder(stack, NULL, survey->profile->catalog);
        g_autofree char *text = describe_holder(&holder);
        return g_strdup_printf(" The holder was %s, at %s.", thread, text);
    }
    return g_strdup("");
}

/* The first of the culprit's cells has its longest wait. */
static void add_stuck_wait(struct survey *survey, const struct culprit *culprit)
{
    const struct cell *longest = g_ptr_array_index(culprit->cells, 0);
    gboolean is_own = culprit->method->role == ROLE_PROGRAM;
    g_autofree char *thread = thread_label(longest->thread);
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *lock = class_phrase(longest->class, "an object");
    g_autofree char *others =
        culprit->cells->len > 1
            ? g_strdup_printf(", where %s waited too",
                              as_many(culprit->cells->len - 1, "more thread", "more threads").text)
            : g_strdup("");
    g_autofree char *holder = holder_phrase(survey, longest->thread);
    /* A thread that never goes on loses all its time, however soon the log was ended. */
    add_finding(survey,
                (struct finding){.problem = "stuck-wait",
                                 .gain = 1,
                                 .cure = "If it is a deadlock, take the locks in one order.",
                                 .command = report_command(survey, "--section=open", NULL),
                                 .method = is_own ? culprit->method : NULL,
                                 .line = culprit->line,
                                 .route = main_route(culprit->cells, MEASURE_NS),
                                 .topic = TOPIC_LOCKS},
                "When the log ended, %s had been waiting %s for a lock on %s in %s%s.%s", thread,
                as_time(longest->amounts.of[MEASURE_NS]).text, lock, place, others, holder);
}

/* The threads that wait for locks, each of which leads to the holder of its lock. */
struct wait_graph {
    GHashTable *waits; /* struct unfinished, by the thread under its first name */
    GHashTable *walks; /* for each wait that has been reached, the one from which that walk began */
    GHashTable *doomed; /* the waits that are in a deadlock, or behind one */
};

static const struct unfinished *wait_of_holder(const struct wait_graph *graph,
                                               const struct unfinished *open)
{
    const struct thread *holder = unfinished_holder(open);
    return holder ? g_hash_table_lookup(graph->waits, holder->first) : NULL;
}

static void add_deadlock(struct survey *survey, const struct wait_graph *graph,
                         const struct unfinished *first)
{
    g_autoptr(GString) cycle = g_string_new(NULL);
    struct blame lead = {0};
    guint64 shortest_ns = G_MAXUINT64;
    guint count = 0;
    const struct unfinished *open = first;
    do {
        struct blame blame = blame_stack(open->lock_stack, survey->profile->catalog);
        lead = lead.frame ? lead : blame;
        shortest_ns = MIN(shortest_ns, open->waited_ns);
        if (count++ < NAMED_THREADS) {
            g_autofree char *thread = thread_label(open->thread);
            g_autofree char *place =
                place_phrase(blame.method, blame.frame ? blame.frame->location : NULL);
            g_autofree char *lock = class_phrase(open->lock, "an object");
            g_string_append_printf(cycle, "%s%s %s in %s for %s", count > 1 ? ", held by " : "",
                                   thread, count > 1 ? "which waits" : "waits", place, lock);
        }
        open = wait_of_holder(graph, open);
    } while (open != first);
    g_autofree char *thread = thread_label(first->thread);
    add_finding(survey,
                (struct finding){.problem = "deadlock",
                                 .gain = 1,
                                 .cure = "Take the locks in one order.",
                                 .command = report_command(survey, "--section=open", NULL),
                                 .method = lead.frame ? lead.method : NULL,
                                 .line = lead.frame ? lead.frame->location : NULL,
                                 .topic = TOPIC_LOCKS},
                "%u threads had been deadlocked for %s when the log ended: %s, %s %s.", count,
                as_time(shortest_ns).text, cycle->str,
                count > NAMED_THREADS ? "and so on back to" : "held by", thread);
}

/* Follows the holders from START. To come back to a wait of this same walk is a deadlock. */
static void follow_holders(struct survey *survey, struct wait_graph *graph,
                           const struct unfinished *start)
{
    const struct unfinished *open = start;
    for (; open && !g_hash_table_contains(graph->walks, open); open = wait_of_holder(graph, open))
        g_hash_table_insert(graph->walks, (gpointer)open, (gpointer)start);
    gboolean is_new = open && g_hash_table_lookup(graph->walks, open) == start;
    if (is_new)
        add_deadlock(survey, graph, open);
    if (is_new || (open && g_hash_table_contains(graph->doomed, open)))
        for (open = start; g_hash_table_add(graph->doomed, (gpointer)open);)
            open = wait_of_holder(graph, open);
}

/* The last holder that was seen may have let go since. That is ruled out only for waits that have
 * lasted through several looks. */
static struct wait_graph make_wait_graph(const GArray *unfinished)
{
    struct wait_graph graph = {g_hash_table_new(NULL, NULL), g_hash_table_new(NULL, NULL),
                               g_hash_table_new(NULL, NULL)};
    for (guint i = 0; i < unfinished->len; i++) {
        struct unfinished *open = &g_array_index(unfinished, struct unfinished, i);
        if (open->lock && open->waited_ns >= MILLISECONDS(100))
            g_hash_table_insert(graph.waits, open->thread->first, open);
    }
    return graph;
}

void find_stuck_waits(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    struct stack_filter *verdicts = stack_filter_new(profile->filter);
    struct wait_graph graph = make_wait_graph(profile->unfinished);
    g_autoptr(GPtrArray) outside_deadlocks = g_ptr_array_new();
    for (guint i = 0; i < profile->unfinished->len; i++) {
        const struct unfinished *open = &g_array_index(profile->unfinished, struct unfinished, i);
        struct cell wait = {open->thread,
                            open->lock_stack,
                            open->lock,
                            open->route,
                            {.of = {[MEASURE_COUNT] = 1, [MEASURE_NS] = open->waited_ns}}};
        if (!is_stuck(survey, open) || !stack_filter_wants(verdicts, wait.stack, wait.class))
            continue;
        struct cell *kept = g_memdup2(&wait, sizeof wait);
        g_ptr_array_add(survey->stuck_waits, kept);
        follow_holders(survey, &graph, open);
        if (!g_hash_table_contains(graph.doomed, open))
            g_ptr_array_add(outside_deadlocks, kept);
    }
    g_hash_table_unref(graph.waits);
    g_hash_table_unref(graph.walks);
    g_hash_table_unref(graph.doomed);
    stack_filter_free(verdicts);
    g_autoptr(GPtrArray) culprits = rank_culprits(outside_deadlocks, profile->catalog, MEASURE_NS);
    for (guint i = 0; i < MIN(culprits->len, FINDING_LIMIT); i++)
        add_stuck_wait(survey, g_ptr_array_index(culprits, i));
}
