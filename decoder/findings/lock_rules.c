/* Locks for which threads queue again and again, and the methods that hold them. */
#include "decoder/analyses/folding.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"
#include "decoder/outputs/holder_text.h"
#include "decoder/outputs/names.h"

/* A thread that wakes from an idle wait takes its lock again, and one that finds a class being
 * set up waits for that. Neither says anything about the program's locks. */
static gboolean is_contention(const struct cell *cell, gconstpointer data G_GNUC_UNUSED)
{
    static const char *const excuses[] = {"System.Threading.Monitor:Wait",
                                          "System.Threading.Monitor:ObjWait",
                                          "System.Threading.Condition:Wait",
                                          "System.Threading.ManualResetEventSlim:",
                                          "System.Threading.SemaphoreSlim:",
                                          "System.Lazy`1",
                                          ":.cctor",
                                          NULL};
    return !has_frame_beneath(cell, excuses);
}

static gboolean is_spinning_in(const struct cell *cell, gconstpointer method)
{
    if (!is_blamed_on(cell, method))
        return FALSE;
    for (const struct stack *frame = cell->stack; frame->method != method; frame = frame->parent)
        if (is_locking_frame(frame->method))
            return TRUE;
    return FALSE;
}

/* Waits are summed over threads, so they are set against all the time in which threads either ran
 * or waited for a lock. However many threads queue, no more than the run can be won. */
static double gain_of_waits(const struct survey *survey, guint64 ns)
{
    double busy_ns = (double)survey->cpu_ns * survey->stretch +
                     (double)tally_total(survey->profile->tallies[TOPIC_LOCKS]).of[MEASURE_NS];
    return (double)ns / MAX((double)survey->run_ns, busy_ns);
}

/* The method that kept others waiting for at least half of the time, with what it did most. Returns
 * null if no method of the program did. */
static const struct lock_holder *main_holder(const struct lock_row *row, guint64 *ns)
{
    *ns = 0;
    if (row->holders->len == 0)
        return NULL;
    const struct lock_holder *first = &g_array_index(row->holders, struct lock_holder, 0);
    for (guint i = 0; i < row->holders->len; i++)
        if (first[i].method == first->method)
            *ns += first[i].ns;
    return first->method->role == ROLE_PROGRAM && *ns >= row->amounts.of[MEASURE_NS] / 2 ? first
                                                                                         : NULL;
}

static char *activity_phrase(const struct lock_holder *holder, guint64 held_ns)
{
    g_autofree char *activity = holder_activity(holder);
    return g_strconcat(holder->ns >= held_ns / 10 * 9 ? "in "
                       : holder->ns > held_ns / 2     ? "mostly in "
                                                      : "partly in ",
                       activity, NULL);
}

static const struct culprit *main_waiter(const struct lock_row *row)
{
    return g_ptr_array_index(row->waiters, 0);
}

/* For a convoy whose threads wait for each other in one method: what that does with the lock. */
static char *own_holding_phrase(const struct survey *survey, const struct culprit *culprit)
{
    for (guint i = 0; i < survey->locks->len; i++) {
        const struct lock_row *row = g_ptr_array_index(survey->locks, i);
        guint64 held_ns;
        const struct lock_holder *holder = main_holder(row, &held_ns);
        if (holder && holder->method == culprit->method && (holder->wait || holder->callee) &&
            row->amounts.of[MEASURE_NS] >= culprit->weight / 2) {
            g_autofree char *activity = activity_phrase(holder, held_ns);
            return g_strdup_printf(" It holds the lock %s.", activity);
        }
    }
    return g_strdup("");
}

static gboolean is_stuck_lock(const struct survey *survey, const struct lock_row *row)
{
    guint64 stuck_ns = 0;
    const GArray *unfinished = survey->profile->unfinished;
    for (guint i = 0; i < unfinished->len; i++) {
        const struct unfinished *open = &g_array_index(unfinished, struct unfinished, i);
        stuck_ns += open->which_lock == row->lock && is_stuck(survey, open) ? open->waited_ns : 0;
    }
    return stuck_ns > row->amounts.of[MEASURE_NS] / 2;
}

/* Where the holder is also the main waiter, that is a convoy. */
static void find_lock_holder(struct survey *survey, const struct lock_row *row,
                             GHashTable *explained)
{
    guint64 held_ns;
    const struct lock_holder *holder = main_holder(row, &held_ns);
    g_autoptr(GPtrArray) waits = select_cells(row->cells, is_contention, NULL);
    struct amounts sum = sum_cells(waits);
    double gain = gain_of_waits(survey, MIN(held_ns, sum.of[MEASURE_NS]));
    if (!holder || holder->method == main_waiter(row)->method || sum.of[MEASURE_COUNT] < 3 ||
        sum.of[MEASURE_NS] < MILLISECONDS(200) || gain < 0.1 || is_stuck_lock(survey, row))
        return;
    for (guint i = 0; i < waits->len; i++)
        g_hash_table_add(explained,
                         (gpointer)((const struct cell *)g_ptr_array_index(waits, i))->stack);
    g_autofree char *place = place_phrase(holder->method, holder->line);
    g_autofree char *lock = class_phrase(row->lock->class, "an object");
    g_autofree char *activity = activity_phrase(holder, held_ns);
    g_autofree char *waiter = name_without_namespace(main_waiter(row)->method);
    add_finding(survey,
                (struct finding){.problem = "lock-holder",
                                 .gain = gain,
                                 .cure = "Do that outside the lock.",
                                 .command = report_command(survey, "--section=locks", NULL),
                                 .method = holder->method,
                                 .line = holder->line,
                                 .topic = TOPIC_LOCKS},
                "%s holds a lock on %s %s, and keeps %s%s waiting for about %s in a run of %s.",
                place, lock, activity, waiter, row->waiters->len > 1 ? " and others" : "",
                as_time(held_ns).text, as_time(survey->run_ns).text);
}

static void find_lock_convoy(struct survey *survey, const struct culprit *culprit)
{
    g_autoptr(GPtrArray) stuck = select_cells(survey->stuck_waits, is_blamed_on, culprit->method);
    guint64 ns = culprit->weight - MIN(culprit->weight, sum_cells(stuck).of[MEASURE_NS]);
    guint64 waits = culprit->amounts.of[MEASURE_COUNT];
    double gain = gain_of_waits(survey, ns);
    /* A library holds its locks briefly, except while it sets itself up or is kept from running. */
    gboolean is_own_lock = !culprit->beneath || is_locking_frame(culprit->beneath);
    double running =
        (1 - gain_of_pause(survey, survey->profile->collector.paused_ns)) / survey->stretch;
    if (waits < (is_own_lock ? 3 : 50) || ns < MILLISECONDS(200) ||
        gain * (is_own_lock ? 1 : running) < 0.1)
        return;
    gain +=
        gain_of_cpu(survey, explain_cpu(survey, is_spinning_in, culprit->method).of[MEASURE_NS]);
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *lock = class_phrase(culprit->class, "an object");
    g_autofree char *beneath = is_own_lock ? g_strdup("") : beneath_phrase(culprit);
    g_autofree char *holding = own_holding_phrase(survey, culprit);
    add_finding(
        survey,
        (struct finding){.problem = "lock-convoy",
                         .gain = gain,
                         .cure = "Hold the lock for less time, or split it.",
                         .command = report_command(survey, "--section=locks", culprit->method),
                         .method = culprit->method,
                         .line = culprit->line,
                         .route = main_route(culprit->cells, MEASURE_NS),
                         .topic = TOPIC_LOCKS},
        "%s waits %s times for a lock on %s%s: %s over all threads, in a run of %s.%s", place,
        as_count(waits).text, lock, beneath, as_time(culprit->weight).text,
        as_time(survey->run_ns).text, holding);
}

static gboolean is_unexplained_contention(const struct cell *cell, gconstpointer explained)
{
    return is_contention(cell, NULL) &&
           !g_hash_table_contains((GHashTable *)explained, cell->stack);
}

void find_lock_convoys(struct survey *survey)
{
    g_autoptr(GHashTable) explained = g_hash_table_new(NULL, NULL); /* the stacks of waits */
    for (guint i = 0; i < survey->locks->len; i++)
        find_lock_holder(survey, g_ptr_array_index(survey->locks, i), explained);
    g_autoptr(GPtrArray) waits = select_cells(survey->profile->tallies[TOPIC_LOCKS]->cells,
                                              is_unexplained_contention, explained);
    find_for_each(survey, waits, MEASURE_NS, find_lock_convoy);
}
