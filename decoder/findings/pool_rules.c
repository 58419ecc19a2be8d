/* A thread pool whose threads are blocked while work waits for them. */
#include "decoder/analyses/wait_kinds.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

static gboolean is_on_worker_of(const struct cell *cell, gconstpointer recording)
{
    return cell->thread->recording == recording && is_pool_work(cell->stack);
}

static GPtrArray *waits_of_workers(const struct profile *profile, const struct process_pool *pool)
{
    GPtrArray *waits =
        select_cells(profile->tallies[TOPIC_WAITS]->cells, is_on_worker_of, pool->recording);
    g_ptr_array_extend_and_steal(waits, select_cells(profile->tallies[TOPIC_LOCKS]->cells,
                                                     is_on_worker_of, pool->recording));
    return waits;
}

/* Of a wait for a lock, the class would only tell what was locked. */
static char *wait_phrase(const struct culprit *culprit)
{
    return culprit->class && family_of_wait(culprit->class) != WAIT_FOR_OTHER
               ? g_strconcat(" in ", culprit->class->name, NULL)
               : beneath_phrase(culprit);
}

/* Nothing is won while the pool is idle, so the gain is a share of the time in which it worked. */
static void find_starvation_of(struct survey *survey, const struct process_pool *pool)
{
    double gain = ratio(pool->starved_ns, pool->working_ns);
    if (pool->starved_ns < MILLISECONDS(500) || gain < 0.05)
        return;
    const struct profile *profile = survey->profile;
    g_autoptr(GPtrArray) waits = waits_of_workers(profile, pool);
    guint64 blocked_ns = sum_cells(waits).of[MEASURE_NS];
    g_autoptr(GPtrArray) culprits = rank_program(survey, waits, MEASURE_NS);
    const struct culprit *culprit = culprits->len > 0 ? g_ptr_array_index(culprits, 0) : NULL;
    if (culprit && culprit->weight < blocked_ns / 4)
        culprit = NULL;

    g_autofree char *process = process_phrase(profile->recordings, pool->recording);
    g_autofree char *place = culprit ? place_phrase(culprit->method, culprit->line) : NULL;
    g_autofree char *beneath = culprit ? wait_phrase(culprit) : NULL;
    g_autofree char *cause = culprit ? g_strconcat(place, " blocks its threads", beneath, NULL)
                                     : g_strdup("most of its threads are blocked");
    add_finding(
        survey,
        (struct finding){.problem = "pool-starvation",
                         .gain = gain,
                         .cure = "Await instead, or block on a thread of its own.",
                         .command = report_command(survey, "--section=pool,waits,locks", NULL),
                         .method = culprit ? culprit->method : NULL,
                         .line = culprit ? culprit->line : NULL,
                         .topic = TOPIC_POOL},
        "The thread pool%s starves for %s (%s of its busy time), with up to %s queued, as %s.",
        process, as_time(pool->starved_ns).text, as_percent(gain).text,
        as_many(pool->starved_peak.of[GAUGE_QUEUED], "work item", "work items").text, cause);
}

void find_pool_starvation(struct survey *survey)
{
    const GArray *pools = survey->profile->pool_load.processes;
    for (guint i = 0; !survey->is_narrowed && i < pools->len; i++)
        find_starvation_of(survey, &g_array_index(pools, struct process_pool, i));
}
