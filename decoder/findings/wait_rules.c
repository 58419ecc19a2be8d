/* Blocking waits that cost something: for tasks, and in a queue. */
#include "decoder/analyses/wait_kinds.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

/* The main thread has nothing else to do than wait for its program. And a library that blocks on a
 * task inside leaves the program no choice. */
static gboolean is_sync_over_async(const struct cell *cell, gconstpointer catalog)
{
    if (family_of_wait(cell->class) != WAIT_FOR_TASK ||
        (cell->thread->tid == cell->thread->recording->pid && !cell->route))
        return FALSE;
    struct blame blame = blame_stack(cell->stack, (struct catalog *)catalog);
    return blame.frame && (!blame.beneath || is_waiting_frame(blame.beneath));
}

static gboolean may_be_queueing(const struct cell *cell, gconstpointer data G_GNUC_UNUSED)
{
    enum wait_family family = family_of_wait(cell->class);
    return family == WAIT_FOR_LOCK || family == WAIT_FOR_TURN;
}

static gboolean is_holding_up_work(const struct cell *cell, gconstpointer data G_GNUC_UNUSED)
{
    return cell->route || is_pool_work(cell->stack);
}

/* As for locks, the waits are set against all the time in which threads ran or were held up. Other
 * waits, such as sleeps, may be for want of work, and so do not count. */
static double gain_of_blocking(const struct survey *survey, guint64 ns)
{
    const struct profile *profile = survey->profile;
    g_autoptr(GPtrArray) held_up =
        select_cells(profile->tallies[TOPIC_WAITS]->cells, is_holding_up_work, NULL);
    double busy_ns = (double)survey->cpu_ns * survey->stretch +
                     (double)tally_total(profile->tallies[TOPIC_LOCKS]).of[MEASURE_NS] +
                     (double)MAX(ns, sum_cells(held_up).of[MEASURE_NS]);
    return (double)ns / MAX((double)survey->run_ns, busy_ns);
}

static gboolean mostly_holds_up_work(const struct culprit *culprit)
{
    g_autoptr(GPtrArray) cells = select_cells(culprit->cells, is_holding_up_work, NULL);
    return sum_cells(cells).of[MEASURE_NS] > culprit->weight / 2;
}

struct crowd {
    guint threads;
    guint64 lives_ns; /* the sum of the threads' lifetimes, within the filter's time */
    guint64 longest_life_ns;
};

static struct crowd crowd_of(const struct survey *survey, const struct culprit *culprit)
{
    struct crowd crowd = {0};
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < culprit->cells->len; i++) {
        const struct thread *thread =
            ((const struct cell *)g_ptr_array_index(culprit->cells, i))->thread->first;
        if (!g_hash_table_add(seen, (gpointer)thread))
            continue;
        guint64 life_ns = filter_overlap(survey->profile->filter, thread->start_ns,
                                         MIN(thread->end_ns, thread->recording->duration_ns));
        crowd.threads++;
        crowd.lives_ns += life_ns;
        crowd.longest_life_ns = MAX(crowd.longest_life_ns, life_ns);
    }
    return crowd;
}

static struct finding draft_for(const struct survey *survey, const struct culprit *culprit,
                                const char *problem, const char *cure)
{
    return (struct finding){.problem = problem,
                            .gain = gain_of_blocking(survey, culprit->weight),
                            .cure = cure,
                            .command = report_command(survey, "--section=waits", culprit->method),
                            .method = culprit->method,
                            .line = culprit->line,
                            .route = main_route(culprit->cells, MEASURE_NS),
                            .topic = TOPIC_WAITS};
}

static gboolean is_weighty(const struct survey *survey, const struct culprit *culprit,
                           guint64 least_waits)
{
    return culprit->amounts.of[MEASURE_COUNT] >= least_waits &&
           culprit->weight >= MILLISECONDS(200) && gain_of_blocking(survey, culprit->weight) >= 0.1;
}

static void find_one_sync_over_async(struct survey *survey, const struct culprit *culprit)
{
    if (!is_weighty(survey, culprit, 5))
        return;
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    add_finding(survey, draft_for(survey, culprit, "sync-over-async", "Await the task instead."),
                "%s blocks %s times in %s: %s over %s, in a run of %s.", place,
                as_count(culprit->amounts.of[MEASURE_COUNT]).text, culprit->class->name,
                as_time(culprit->weight).text,
                as_many(crowd_of(survey, culprit).threads, "thread", "threads").text,
                as_time(survey->run_ns).text);
}

void find_sync_over_async(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    g_autoptr(GPtrArray) waits =
        select_cells(profile->tallies[TOPIC_WAITS]->cells, is_sync_over_async, profile->catalog);
    find_for_each(survey, waits, MEASURE_NS, find_one_sync_over_async);
}

/* In a queue, some thread is having its turn nearly all the time. But the program's own workers
 * look the same if they are that busy, and wait on a semaphore or an event for more to do. */
static void find_wait_queue(struct survey *survey, const struct culprit *culprit)
{
    struct crowd crowd = crowd_of(survey, culprit);
    gboolean takes_turns = crowd.threads >= 3 && culprit->weight >= crowd.longest_life_ns &&
                           crowd.lives_ns >= culprit->weight + crowd.longest_life_ns / 5 * 4;
    gboolean is_certain =
        family_of_wait(culprit->class) == WAIT_FOR_LOCK || mostly_holds_up_work(culprit);
    if (!is_weighty(survey, culprit, 10) || crowd.threads < 2 || !(is_certain || takes_turns))
        return;
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *beneath = culprit->beneath && !is_waiting_frame(culprit->beneath)
                                   ? beneath_phrase(culprit)
                                   : g_strdup("");
    struct finding finding =
        draft_for(survey, culprit, "wait-queue",
                  is_certain ? "Shorten each turn, or allow more at once."
                             : "Unless they are waiting for work, allow more at once.");
    finding.standing = is_certain ? STANDING_CODE : STANDING_REMARK;
    add_finding(survey, finding, "%s queues %s times at %s%s: %s over %u threads, in a run of %s.",
                place, as_count(culprit->amounts.of[MEASURE_COUNT]).text, culprit->class->name,
                beneath, as_time(culprit->weight).text, crowd.threads,
                as_time(survey->run_ns).text);
}

void find_wait_queues(struct survey *survey)
{
    g_autoptr(GPtrArray) waits =
        select_cells(survey->profile->tallies[TOPIC_WAITS]->cells, may_be_queueing, NULL);
    find_for_each(survey, waits, MEASURE_NS, find_wait_queue);
}
