/* Tells on which route a finding about a method mostly arises. */
#include "decoder/findings/rules.h"

/* Returns whether METHOD has any weight in TOPIC. If over half of that is on one route, sets ROUTE.
 */
static gboolean weigh_routes(const struct profile *profile, enum topic_id topic,
                             const struct symbol *method, const struct symbol **route)
{
    const struct tally *tally = profile->tallies[topic];
    if (!tally)
        return FALSE;
    enum measure by = topics[topic].metrics[0].measure;
    g_autoptr(GPtrArray) cells = select_cells(tally->cells, is_blamed_on, method);
    *route = main_route(cells, by);
    return sum_cells(cells).of[by] > 0;
}

/* Collections belong to no request. So the method's allocations tell, or else its CPU time. */
void name_routes_of_findings(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    for (guint i = 0; i < survey->findings->len && profile->requests.count > 0; i++) {
        struct finding *finding = survey->findings->pdata[i];
        const enum topic_id witnesses[] = {finding->topic, TOPIC_ALLOCATIONS, TOPIC_CPU};
        for (gsize j = 0; j < G_N_ELEMENTS(witnesses) && finding->method && !finding->route; j++)
            if (weigh_routes(profile, witnesses[j], finding->method, &finding->route))
                break;
    }
}
