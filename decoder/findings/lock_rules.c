/* Waits for locks: those that never ended, and those of threads that queue again and again. */
#include "decoder/analyses/folding.h"
#include "decoder/analyses/stack_filter.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

static gboolean is_stuck(const struct survey *survey, const struct unfinished *open)
{
    guint64 end_ns = open->thread->recording->duration_ns;
    return open->lock && survey->profile->filter->to_ns >= end_ns &&
           open->waited_ns >= CLAMP(end_ns / 2, MILLISECONDS(100), MILLISECONDS(1000));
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
    /* A thread that never goes on loses all its time, however soon the log was ended. */
    add_finding(survey,
                (struct finding){.problem = "stuck-wait",
                                 .gain = 1,
                                 .cure = "If it is a deadlock, take the locks in one order.",
                                 .command = report_command(survey, "--section=open", NULL),
                                 .method = is_own ? culprit->method : NULL,
                                 .line = culprit->line,
                                 .topic = TOPIC_LOCKS},
                "When the log ended, %s had been waiting %s for a lock on %s in %s%s.", thread,
                as_time(longest->amounts.of[MEASURE_NS]).text, lock, place, others);
}

void find_stuck_waits(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    struct stack_filter *verdicts = stack_filter_new(profile->filter);
    for (guint i = 0; i < profile->unfinished->len; i++) {
        const struct unfinished *open = &g_array_index(profile->unfinished, struct unfinished, i);
        struct cell wait = {open->thread,
                            open->lock_stack,
                            open->lock,
                            open->route,
                            {.of = {[MEASURE_COUNT] = 1, [MEASURE_NS] = open->waited_ns}}};
        if (is_stuck(survey, open) && stack_filter_wants(verdicts, wait.stack, wait.class))
            g_ptr_array_add(survey->stuck_waits, g_memdup2(&wait, sizeof wait));
    }
    stack_filter_free(verdicts);
    g_autoptr(GPtrArray) culprits =
        rank_culprits(survey->stuck_waits, profile->catalog, MEASURE_NS);
    for (guint i = 0; i < MIN(culprits->len, FINDING_LIMIT); i++)
        add_stuck_wait(survey, g_ptr_array_index(culprits, i));
}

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
    add_finding(
        survey,
        (struct finding){.problem = "lock-convoy",
                         .gain = gain,
                         .cure = "Hold the lock for less time, or split it.",
                         .command = report_command(survey, "--section=locks", culprit->method),
                         .method = culprit->method,
                         .line = culprit->line,
                         .topic = TOPIC_LOCKS},
        "%s waits %s times for a lock on %s%s: %s over all threads, in a run of %s.", place,
        as_count(waits).text, lock, beneath, as_time(culprit->weight).text,
        as_time(survey->run_ns).text);
}

void find_lock_convoys(struct survey *survey)
{
    g_autoptr(GPtrArray) waits =
        select_cells(survey->profile->tallies[TOPIC_LOCKS]->cells, is_contention, NULL);
    find_for_each(survey, waits, MEASURE_NS, find_lock_convoy);
}
