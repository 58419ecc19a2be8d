#include "decoder/findings/findings.h"

#include "decoder/findings/rules.h"
#include "decoder/model/order.h"

enum {
    LEADING_PLACES = 3
};

/* A rule takes what it explains out of the survey, so that no later rule counts it again. That is
 * why the causes come first, and the rules that merely say where the time went come last. */
/* clang-format off */
static void (*const rules[])(struct survey *survey) = {
    set_recorder_aside,
    find_jit_startup,
    find_stuck_waits,
    find_lock_convoys,
    find_sync_over_async,
    find_wait_queues,
    find_pool_starvation,
    find_exception_storms,
    find_waiting_requests,
    find_induced_collections,
    find_long_pauses,
    find_heavy_allocation,
    find_heap_growth,
    find_pinned_allocation,
    find_throttling,
    find_cpu_wait,
    find_hot_methods,
    find_time_leaders,
    find_recorder_overhead,
    name_routes_of_findings,
};
/* clang-format on */

static int worst_first(gconstpointer a, gconstpointer b)
{
    const struct finding *first = *(const struct finding *const *)a;
    const struct finding *second = *(const struct finding *const *)b;
    int order = ASCENDING(first->standing == STANDING_REMARK, second->standing == STANDING_REMARK);
    return order ? order : DESCENDING(first->gain, second->gain);
}

/* Places are given out in rounds. The worst case of each problem has the round of its standing.
 * Further cases have theirs after all of those but the remarks. */
enum {
    ROUND_OF_REPEATS = STANDING_REMARK,
    ROUND_OF_REMARKS,
    ROUND_COUNT
};

static guint round_of(const GPtrArray *sorted, guint index)
{
    const struct finding *finding = g_ptr_array_index(sorted, index);
    if (finding->standing == STANDING_REMARK)
        return ROUND_OF_REMARKS;
    for (guint i = 0; i < index; i++) {
        const struct finding *worse = g_ptr_array_index(sorted, i);
        if (g_str_equal(worse->problem, finding->problem))
            return ROUND_OF_REPEATS;
    }
    return finding->standing;
}

static void keep_the_best(GPtrArray *sorted)
{
    g_autofree gboolean *has_place = g_new0(gboolean, sorted->len + 1);
    guint places = FINDING_LIMIT;
    for (guint round = 0; round < ROUND_COUNT; round++)
        for (guint i = 0; i < sorted->len && places > 0; i++)
            if (round_of(sorted, i) == round) {
                has_place[i] = TRUE;
                places--;
            }
    for (guint i = sorted->len; i-- > 0;)
        if (!has_place[i])
            g_ptr_array_remove_index(sorted, i);
}

static enum standing standing_at(const GPtrArray *list, guint index)
{
    return ((const struct finding *)g_ptr_array_index(list, index))->standing;
}

/* A busy machine may cost more than any fault of the program, but must not hide one. So its
 * findings leave the leading places to those of the program that would otherwise miss them. */
static void lead_with_the_program(GPtrArray *list)
{
    for (guint place = LEADING_PLACES; place-- > 0;) {
        guint waiting = LEADING_PLACES;
        while (waiting < list->len && standing_at(list, waiting) >= STANDING_MACHINE)
            waiting++;
        if (waiting >= list->len || standing_at(list, place) != STANDING_MACHINE)
            continue;
        g_ptr_array_insert(list, LEADING_PLACES, g_ptr_array_steal_index(list, waiting));
        g_ptr_array_insert(list, LEADING_PLACES, g_ptr_array_steal_index(list, place));
    }
}

void find_problems(struct profile *profile, char **paths, const struct search_paths *search)
{
    struct survey survey;
    survey_init(&survey, profile, paths, search);
    for (gsize i = 0; i < G_N_ELEMENTS(rules) && survey.run_ns > 0; i++)
        rules[i](&survey);
    GPtrArray *findings = g_ptr_array_ref(survey.findings);
    survey_clear(&survey);

    g_ptr_array_sort(findings, worst_first);
    keep_the_best(findings);
    lead_with_the_program(findings);
    g_ptr_array_unref(profile->findings);
    profile->findings = findings;
}
