/* What requests wait for: their turn in a queue, one call after another, or a slow server. */
#include "decoder/analyses/await_sources.h"
#include "decoder/analyses/route_details.h"
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"
#include "decoder/outputs/names.h"

#define CALLS_IN_TURN "sequential-calls"

enum {
    LEAST_CALLS_IN_TURN = 8
};

/* One route, with what its requests did on average. */
struct route_case {
    const struct route_summary *route;
    struct request_group all;
    guint64 rival_ns;    /* the time of all requests that this route's is measured against */
    guint first_finding; /* the index of the first that is about this route */
};

/* The share of the route's time, given a mean for each request. */
static double share_of_route(const struct route_case *seen, double ns)
{
    return seen->all.duration_ns > 0 ? MIN(ns / seen->all.duration_ns, 1) : 0;
}

/* A service's first requests are slow for reasons of their own, so a few prove nothing. */
static gboolean is_worth_telling(const struct survey *survey, const struct route_case *seen,
                                 double share)
{
    double ns = share * (double)seen->route->total_ns;
    return survey->profile->filter->request
               ? ns >= (double)MILLISECONDS(10)
               : ns >= (double)MILLISECONDS(200) && seen->route->latencies.count >= 3;
}

/* A call's time includes that of the queue for its connection, and that of its socket. */
static gboolean is_explained(const struct survey *survey, const struct route_case *seen,
                             const struct route_activity *activity, double gain)
{
    for (guint i = seen->first_finding; i < survey->findings->len; i++) {
        const struct finding *finding = survey->findings->pdata[i];
        if (finding->method == activity->method && finding->line == activity->line &&
            finding->gain > gain / 2)
            return TRUE;
    }
    return FALSE;
}

static double gain_of_share(const struct route_case *seen, double share)
{
    return share * ratio(seen->route->total_ns, seen->rival_ns);
}

static gboolean is_pool(const struct route_activity *activity)
{
    return activity->kind == STEP_AWAIT && await_kind_of(activity->name) == AWAIT_QUEUE &&
           activity->name->name[0] == '[';
}

static struct finding draft_for(const struct survey *survey, const struct route_case *seen,
                                const struct route_activity *activity, double share)
{
    enum topic_id topic = activity->kind == STEP_AWAIT ? TOPIC_AWAITS : TOPIC_REQUESTS;
    /* One line of the program awaits both the pool and the server, and a ranking by line has their
     * sum. */
    g_autofree char *options =
        g_strconcat("--section=", topics[topic].name, is_pool(activity) ? " --by-self" : "", NULL);
    return (struct finding){.gain = gain_of_share(seen, share),
                            .command = route_command(survey, options, seen->route->name),
                            .method = activity->method,
                            .line = activity->line,
                            .route = seen->route->name,
                            .topic = topic};
}

static const char *about(const struct survey *survey, const struct route_activity *activity)
{
    return activity->kind == STEP_AWAIT && survey->profile->awaits.is_sampled ? "about " : "";
}

static void find_queue(struct survey *survey, const struct route_case *seen,
                       const struct route_activity *await)
{
    double share = share_of_route(seen, await->sums.covered_ns);
    if (await->kind != STEP_AWAIT || await_kind_of(await->name) != AWAIT_QUEUE || share < 0.3 ||
        await->sums.ns < await->sums.count * (double)MILLISECONDS(1) ||
        !is_worth_telling(survey, seen, share))
        return;
    g_autofree char *place = place_phrase(await->method, await->line);
    g_autofree char *name = name_without_namespace(await->name);
    g_autofree char *queue = is_pool(await)
                                 ? g_strdup_printf("for the %.*s", (int)strlen(name) - 2, name + 1)
                                 : g_strconcat("in ", name, NULL);
    struct finding finding = draft_for(survey, seen, await, share);
    finding.problem = "request-queue";
    finding.cure = is_pool(await) ? "Allow more connections, or give them back sooner."
                                  : "Let more in at once, or hold it for less time.";
    add_finding(survey, finding, "%s queues %s for %s%s of the time of %s, %s a request.", place,
                queue, about(survey, await), as_percent(share).text, seen->route->name->name,
                as_time(whole_number(share * seen->all.duration_ns)).text);
}

static gboolean is_call(const struct route_activity *activity)
{
    return activity->kind == STEP_SPAN && activity->span_kind != SPAN_INTERNAL;
}

/* A series begins at only one of the places that its spans come from. */
static double count_series(const struct route_case *seen, const struct route_activity *span)
{
    double series = 0;
    for (guint i = 0; i < seen->all.activities->len; i++) {
        const struct route_activity *other = seen->all.activities->pdata[i];
        series += other->kind == STEP_SPAN && other->name == span->name ? other->sums.series : 0;
    }
    return series;
}

/* A client's own span lies around that of its HTTP call. */
static gboolean is_told_in_turn(const struct survey *survey, const struct route_case *seen,
                                const struct route_activity *call)
{
    for (guint i = seen->first_finding; i < survey->findings->len; i++) {
        const struct finding *finding = survey->findings->pdata[i];
        if (g_str_equal(finding->problem, CALLS_IN_TURN) && finding->method == call->method &&
            finding->line == call->line)
            return TRUE;
    }
    return FALSE;
}

static void find_calls_in_turn(struct survey *survey, const struct route_case *seen,
                               const struct route_activity *call)
{
    double share = share_of_route(seen, call->sums.series_ns);
    if (!is_call(call) || share < 0.25 || !is_worth_telling(survey, seen, share) ||
        is_told_in_turn(survey, seen, call))
        return;
    double series = count_series(seen, call);
    if (series == 0 || call->sums.series_count < LEAST_CALLS_IN_TURN * series)
        return;
    g_autofree char *place = place_phrase(call->method, call->line);
    struct finding finding = draft_for(survey, seen, call, share);
    finding.problem = CALLS_IN_TURN;
    finding.cure = "Fetch it all in one call, or make the calls at once.";
    add_finding(
        survey, finding,
        "%s makes %s calls (%s) one after another in a request, which takes %s of the time of %s.",
        place, as_count(whole_number(call->sums.series_count / series)).text, call->name->name,
        as_percent(share).text, seen->route->name->name);
}

/* A healthy service spends most of its time in calls too, but each of them is short. And the span
 * of a query also covers the program's own work on the rows, which is no waiting. */
static void find_slow_server(struct survey *survey, const struct route_case *seen,
                             const struct route_activity *call)
{
    const double *parts_ns = seen->all.parts_ns;
    double waiting_ns =
        parts_ns[PART_AWAITING] + parts_ns[PART_BLOCKED] + parts_ns[PART_UNEXPLAINED];
    /* Where threads wait for a CPU, that is most of what is unexplained. */
    waiting_ns -= MIN(parts_ns[PART_UNEXPLAINED], parts_ns[PART_CPU] * (survey->stretch - 1));
    double share = share_of_route(seen, MIN(call->sums.covered_ns, waiting_ns));
    if (share < 0.5 || call->sums.ns < call->sums.count * (double)MILLISECONDS(10) ||
        !is_worth_telling(survey, seen, share) ||
        is_explained(survey, seen, call, gain_of_share(seen, share)))
        return;
    g_autofree char *place = place_phrase(call->method, call->line);
    struct finding finding = draft_for(survey, seen, call, share);
    finding.problem = "slow-dependency";
    finding.cure = "Speed that server up, or cache its answers.";
    add_finding(survey, finding,
                "%s waits for another server (%s) for %s%s of the time of %s, %s each time.", place,
                call->kind == STEP_SPAN ? call->name->name : "on a socket", about(survey, call),
                as_percent(share).text, seen->route->name->name,
                as_time(whole_number(call->sums.ns / call->sums.count)).text);
}

static void find_slow_call(struct survey *survey, const struct route_case *seen,
                           const struct route_activity *activity)
{
    if (is_call(activity))
        find_slow_server(survey, seen, activity);
}

static void find_slow_socket(struct survey *survey, const struct route_case *seen,
                             const struct route_activity *activity)
{
    if (activity->kind == STEP_AWAIT && await_kind_of(activity->name) == AWAIT_NETWORK)
        find_slow_server(survey, seen, activity);
}

/* The more telling causes come first. */
static void judge_route(struct survey *survey, const struct route_case *seen)
{
    static void (*const rules[])(struct survey *, const struct route_case *,
                                 const struct route_activity *) = {
        find_queue, find_calls_in_turn, find_slow_call, find_slow_socket};
    for (gsize rule = 0; rule < G_N_ELEMENTS(rules); rule++) {
        for (guint i = 0; i < seen->all.activities->len; i++) {
            const struct route_activity *activity = seen->all.activities->pdata[i];
            if (activity->method->role == ROLE_PROGRAM)
                rules[rule](survey, seen, activity);
        }
    }
}

/* A WebSocket, a stream of events or a long poll lasts as long as its client likes. Its time would
 * make the problems of all other routes look small. */
static guint64 time_of_connections(const struct route_summary *route)
{
    gboolean only_lingers =
        route->total_ns / MAX(route->latencies.count, 1) >= MILLISECONDS(10000) &&
        ratio(route->parts_ns[PART_AWAITING], route->total_ns) >= 0.95;
    return only_lingers ? route->total_ns : route->upgraded_ns;
}

/* Requests move between threads, so these rules have nothing to say of chosen threads. */
void find_waiting_requests(struct survey *survey)
{
    enum {
        JUDGED_ROUTES = 50
    };
    const struct profile *profile = survey->profile;
    const GPtrArray *routes = profile->requests.routes;
    struct stack_filter *wanted = stack_filter_new(profile->filter);
    guint64 brief_ns = profile->requests.total_ns;
    for (guint i = 0; i < routes->len; i++)
        brief_ns -= time_of_connections(routes->pdata[i]);
    for (guint i = 0; i < MIN(routes->len, JUDGED_ROUTES) && !profile->filter->thread; i++) {
        const struct route_summary *route = routes->pdata[i];
        struct group_query all = {0, route->latencies.count, BY_METHOD | BY_LINE, wanted};
        struct route_case seen = {route, route_details_group(route->details, all, profile->catalog),
                                  brief_ns + time_of_connections(route), survey->findings->len};
        merge_unknown_lines(&seen.all);
        judge_route(survey, &seen);
        g_ptr_array_unref(seen.all.activities);
    }
    stack_filter_free(wanted);
}
