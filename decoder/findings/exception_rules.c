/* Exceptions that are thrown so often that they cost time. */
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

enum {
    ASSUMED_THROW_NS = 10000, /* a throw takes from 3 to 50 microseconds, by runtime and depth */
    ENOUGH_SAMPLES = 10
};

const char *const throwing_frames[] = {":Throw",
                                       "Exception:",
                                       "System.Runtime.EH:",
                                       "System.Runtime.ExceptionServices.",
                                       "(trampoline) exception handling",
                                       NULL};

/* Null if the stack has only native code. */
static const struct stack *innermost_managed(const struct stack *stack)
{
    while (stack->method &&
           (stack->method->kind == SYMBOL_NATIVE || stack->method->role == ROLE_GLUE))
        stack = stack->parent;
    return stack->method ? stack : NULL;
}

/* Much of a throw runs in native code without names. That is known by the method that called it,
 * which is among THROWERS. */
static gboolean is_throwing(const struct cell *cell, gconstpointer throwers)
{
    const struct stack *managed = innermost_managed(cell->stack);
    return has_frame_beneath(cell, throwing_frames) ||
           (managed && managed != cell->stack && cell->stack->method->role != ROLE_PROGRAM &&
            g_hash_table_contains((GHashTable *)throwers, managed->method));
}

static GHashTable *throwers_of(const GPtrArray *throws)
{
    GHashTable *throwers = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < throws->len; i++) {
        const struct cell *cell = g_ptr_array_index(throws, i);
        const struct stack *managed = innermost_managed(cell->stack);
        if (managed)
            g_hash_table_add(throwers, (gpointer)managed->method);
    }
    return throwers;
}

/* The cost of all throws, which includes passing them on through awaits, far from their origins. */
struct throw_cost {
    double ns_each;
    gboolean is_sampled;
};

static gboolean add_if_storm(struct survey *survey, const struct culprit *culprit,
                             struct throw_cost cost, enum topic_id topic)
{
    gboolean is_reused = topic == TOPIC_RETHROWS;
    guint64 ns = (guint64)(cost.ns_each * (double)culprit->weight);
    double per_second = 1e9 * ratio(culprit->weight, survey->run_ns);
    double gain = gain_of_cpu(survey, ns);
    if (culprit->weight < 200 || (gain < 0.02 && per_second * survey->stretch < 200))
        return FALSE;
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *beneath = beneath_phrase(culprit);
    g_autofree char *price = cost.is_sampled
                                 ? g_strdup_printf(", costing about %s of the CPU time",
                                                   as_percent(ratio(ns, survey->cpu_ns)).text)
                                 : g_strdup("");
    gboolean is_one_class = ratio(culprit->class_weight, culprit->weight) >= 0.9;
    g_autofree char *what = class_phrase(is_one_class ? culprit->class : NULL, "exceptions");
    guint64 count = is_one_class ? culprit->class_weight : culprit->weight;
    gboolean is_own = culprit->method->role == ROLE_PROGRAM;
    add_finding(survey,
                (struct finding){.problem = "exception-storm",
                                 .gain = gain,
                                 .cure = "Test for the case instead of throwing.",
                                 .command = report_command(survey,
                                                           is_reused ? "--section=rethrows"
                                                                     : "--section=exceptions",
                                                           is_own ? culprit->method : NULL),
                                 .method = is_own ? culprit->method : NULL,
                                 .line = culprit->line,
                                 .topic = topic},
                "%s %s %s %s times (%s a second)%s%s.", place, is_reused ? "rethrows" : "throws",
                what, as_count(count).text, as_count((guint64)per_second).text, beneath, price);
    return TRUE;
}

/* Each await that passes a reused exception on counts as often as the method that raises it, so
 * rethrows give only one finding. */
void find_exception_storms(struct survey *survey)
{
    gboolean is_reused = profile_reuses_exceptions(survey->profile);
    enum topic_id topic = is_reused ? TOPIC_RETHROWS : TOPIC_EXCEPTIONS;
    const GPtrArray *throws = survey->profile->tallies[topic]->cells;
    g_autoptr(GHashTable) throwers = throwers_of(throws);
    g_autoptr(GPtrArray) samples = select_cells(survey->unexplained, is_throwing, throwers);
    struct amounts sampled = sum_cells(samples);
    struct throw_cost cost = {ASSUMED_THROW_NS, sampled.of[MEASURE_COUNT] >= ENOUGH_SAMPLES};
    if (cost.is_sampled)
        cost.ns_each = ratio(sampled.of[MEASURE_NS], sum_cells(throws).of[MEASURE_COUNT]);

    g_autoptr(GPtrArray) culprits = rank_culprits(throws, survey->profile->catalog, MEASURE_COUNT);
    guint limit = MIN(culprits->len, is_reused ? 1 : FINDING_LIMIT);
    for (guint i = 0; i < limit && add_if_storm(survey, culprits->pdata[i], cost, topic); i++)
        survey->has_storm = TRUE;
    if (survey->has_storm)
        explain_cpu(survey, is_throwing, throwers);
}
