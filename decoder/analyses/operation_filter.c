#include "decoder/analyses/operation_filter.h"

#include <string.h>

enum verdict {
    VERDICT_KNOWN = 1 << 0,
    VERDICT_WANTED = 1 << 1,
    VERDICT_LISTED = 1 << 2,
};

static gboolean route_matches(const char *pattern, const char *route)
{
    const char *space = strchr(route, ' ');
    return pattern_matches(pattern, route) || (space && pattern_matches(pattern, space + 1));
}

static guint verdict_on(struct operation_filter *wanted, const struct symbol *route)
{
    guint verdict = GPOINTER_TO_UINT(g_hash_table_lookup(wanted->verdicts, route));
    if (!verdict) {
        verdict = VERDICT_KNOWN |
                  (route_matches(wanted->filter->route, route->name) ? VERDICT_WANTED : 0);
        g_hash_table_insert(wanted->verdicts, (gpointer)route, GUINT_TO_POINTER(verdict));
    }
    return verdict;
}

gboolean operation_filter_wants(struct operation_filter *wanted, struct operation operation)
{
    const struct filter *filter = wanted->filter;
    if (!filter_picks_requests(filter))
        return TRUE;
    return operation.route && (!filter->request || operation.trace == filter->trace) &&
           (!filter->route || verdict_on(wanted, operation.route) & VERDICT_WANTED);
}

static void pass_if_wanted(const struct event *event, struct event_sink next, gpointer wanted)
{
    if (operation_filter_wants(wanted, event_operation(event)))
        next.take(event, next.data);
}

static void list_route(const struct event *event, gpointer data)
{
    struct operation_filter *wanted = data;
    gpointer route = (gpointer)event->as.request.route;
    guint verdict = verdict_on(wanted, route);
    if (verdict & VERDICT_LISTED)
        return;
    g_ptr_array_add(wanted->routes, route);
    wanted->has_matched_route |= (verdict & VERDICT_WANTED) != 0;
    g_hash_table_insert(wanted->verdicts, route, GUINT_TO_POINTER(verdict | VERDICT_LISTED));
}

void operation_filter_init(struct operation_filter *wanted, struct dispatcher *events,
                           const struct filter *filter)
{
    *wanted =
        (struct operation_filter){filter, g_hash_table_new(NULL, NULL), g_ptr_array_new(), FALSE};
    if (!filter_picks_requests(filter))
        return;
    subscribe(events, EVENT_request, list_route, wanted);
    for (guint code = 0; code < EVENT_CODE_LIMIT; code++)
        if (event_has_flag(code, EVENT_IS_OF_OPERATION) || code == EVENT_sample ||
            code == EVENT_wall_sample)
            intercept(events, code, pass_if_wanted, wanted);
}

void operation_filter_clear(struct operation_filter *wanted)
{
    g_hash_table_unref(wanted->verdicts);
    g_ptr_array_unref(wanted->routes);
}
