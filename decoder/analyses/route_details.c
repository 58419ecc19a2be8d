#include "decoder/analyses/route_details.h"

#include "decoder/analyses/attribution.h"
#include "decoder/analyses/await_coverage.h"
#include "decoder/analyses/latencies.h"
#include "decoder/model/order.h"

enum {
    BAND_BITS = 4,            /* a band is about 4% wide */
    OVERDRAFT_LIMIT = 100000, /* of the sums without a stack that are made when there is no room */
};

struct stack_sums {
    struct route_activity activity; /* without a method or line */
    const struct stack *stack;      /* null once there was no room */
};

struct band {
    guint step;
    guint64 count;
    double duration_ns;
    double parts_ns[PART_COUNT];
    double allocated;
    struct await_coverage coverage;
    GHashTable *set;
    GPtrArray *sums; /* struct stack_sums, in the order of first appearance */
};

/* How far the steps of one kind and name have got in the request at hand. */
struct progress {
    guint64 end_ns;
    guint in_turn; /* how many began after all earlier ones had ended */
    gboolean has_begun;
};

struct route_details {
    GPtrArray *bands; /* by rising duration */
};

guint route_activity_hash(gconstpointer activity)
{
    const struct route_activity *key = activity;
    return hash_pointers(key->name, key->method, key->line) + hash_pointers(key->peer, NULL, NULL);
}

gboolean route_activities_equal(gconstpointer a, gconstpointer b)
{
    const struct route_activity *first = a;
    const struct route_activity *second = b;
    return first->kind == second->kind && first->span_kind == second->span_kind &&
           first->name == second->name && first->peer == second->peer &&
           first->method == second->method && first->line == second->line;
}

static guint hash_stack_sums(gconstpointer key)
{
    const struct stack_sums *sums = key;
    return hash_pointers(sums->activity.name, sums->activity.peer, sums->stack);
}

static gboolean stack_sums_equal(gconstpointer a, gconstpointer b)
{
    return ((const struct stack_sums *)a)->stack == ((const struct stack_sums *)b)->stack &&
           route_activities_equal(a, b);
}

static void free_band(gpointer data)
{
    struct band *band = data;
    if (band->set) {
        g_hash_table_unref(band->set);
        g_ptr_array_unref(band->sums);
    }
    g_free(band);
}

struct route_details *route_details_new(void)
{
    struct route_details details = {g_ptr_array_new_with_free_func(free_band)};
    return g_memdup2(&details, sizeof details);
}

void route_details_free(struct route_details *details)
{
    g_ptr_array_unref(details->bands);
    g_free(details);
}

static struct band *band_of(struct route_details *details, guint64 duration_ns)
{
    guint step = latency_step(duration_ns, BAND_BITS);
    struct band **bands = (struct band **)details->bands->pdata;
    guint place = 0;
    while (place < details->bands->len && bands[place]->step < step)
        place++;
    if (place < details->bands->len && bands[place]->step == step)
        return bands[place];
    struct band *band = g_memdup2(&(struct band){.step = step}, sizeof *band);
    g_ptr_array_insert(details->bands, (gint)place, band);
    return band;
}

static void add_sums(struct step_sums *sums, const struct step_sums *more, double factor)
{
    sums->count += factor * more->count;
    sums->ns += factor * more->ns;
    sums->covered_ns += factor * more->covered_ns;
    sums->series += factor * more->series;
    sums->series_count += factor * more->series_count;
    sums->series_ns += factor * more->series_ns;
}

static void add_step(struct band *band, const struct request_step *step,
                     const struct step_sums *more, gint64 *room)
{
    if (!band->set) {
        band->set = g_hash_table_new(hash_stack_sums, stack_sums_equal);
        band->sums = g_ptr_array_new_with_free_func(g_free);
    }
    struct stack_sums key = {
        {.kind = step->kind, .span_kind = step->span_kind, .name = step->name, .peer = step->peer},
        step->stack};
    struct stack_sums *sums = g_hash_table_lookup(band->set, &key);
    if (!sums && *room <= 0) {
        key.stack = NULL;
        sums = g_hash_table_lookup(band->set, &key);
    }
    if (!sums && *room > -OVERDRAFT_LIMIT) {
        --*room;
        sums = g_memdup2(&key, sizeof key);
        g_hash_table_add(band->set, sums);
        g_ptr_array_add(band->sums, sums);
    }
    if (sums)
        add_sums(&sums->activity.sums, more, (double)step->weight);
}

/* Returns the progress of each step's kind and name, with IN_TURN counted to the end. Those of the
 * same kind and name share one of ALL. */
static struct progress **count_turns(const struct request *request, struct progress *all)
{
    const struct request_step *steps = (const struct request_step *)request->steps->data;
    guint count = request->steps->len;
    struct progress **of_steps = g_new(struct progress *, count);
    g_autoptr(GHashTable) by_name = count > 1 ? g_hash_table_new(NULL, NULL) : NULL;
    for (guint i = 0; i < count; i++) {
        gpointer key =
            GSIZE_TO_POINTER((gsize)steps[i].name->index * STEP_KIND_COUNT + steps[i].kind);
        struct progress *progress = by_name ? g_hash_table_lookup(by_name, key) : NULL;
        if (!progress && by_name)
            g_hash_table_insert(by_name, key, &all[i]);
        of_steps[i] = progress = progress ? progress : &all[i];
        if (request_left_behind(request, &steps[i]))
            continue;
        progress->in_turn += steps[i].start_ns >= progress->end_ns;
        progress->end_ns = MAX(progress->end_ns, steps[i].end_ns);
    }
    return of_steps;
}

static void add_steps(struct band *band, const struct request *request, gint64 *room)
{
    guint64 request_end_ns = request->start_ns + request->duration_ns;
    g_autofree struct progress *all = g_new0(struct progress, request->steps->len);
    g_autofree struct progress **of_steps = count_turns(request, all);
    for (guint i = 0; i < request->steps->len; i++) {
        const struct request_step *step = &g_array_index(request->steps, struct request_step, i);
        struct progress *progress = of_steps[i];
        guint64 start_ns = CLAMP(step->start_ns, request->start_ns, request_end_ns);
        guint64 end_ns = CLAMP(step->end_ns, start_ns, request_end_ns);
        if (request_left_behind(request, step)) {
            add_step(band, step, &(struct step_sums){.count = 1, .ns = (double)(end_ns - start_ns)},
                     room);
            continue;
        }
        guint64 reached_ns = progress->has_begun ? progress->end_ns : start_ns;
        struct step_sums sums = {.count = 1,
                                 .ns = (double)(end_ns - start_ns),
                                 .covered_ns =
                                     (double)(end_ns - MIN(end_ns, MAX(start_ns, reached_ns)))};
        if (step->kind == STEP_SPAN && progress->in_turn >= LEAST_SERIES_LENGTH &&
            start_ns >= reached_ns) {
            sums.series = !progress->has_begun;
            sums.series_count = 1;
            sums.series_ns = (double)(end_ns - reached_ns);
        }
        progress->has_begun = TRUE;
        progress->end_ns = MAX(reached_ns, end_ns);
        add_step(band, step, &sums, room);
    }
}

void route_details_add(struct route_details *details, const struct request *request,
                       const GArray *samples, gint64 *room)
{
    struct band *band = band_of(details, request->duration_ns);
    band->count++;
    band->duration_ns += (double)request->duration_ns;
    for (int part = 0; part < PART_COUNT; part++)
        band->parts_ns[part] += (double)request->parts_ns[part];
    band->allocated += request->allocated == FIELD_ABSENT ? 0 : (double)request->allocated;
    await_coverage_add(&band->coverage, request);
    if (request_step_count(request) > 0)
        add_steps(band, request, room);
    for (guint i = 0; samples && i < samples->len; i++) {
        const struct request_step *sample = &g_array_index(samples, struct request_step, i);
        double ns = (double)(sample->end_ns - sample->start_ns);
        add_step(band, sample, &(struct step_sums){.count = 1, .ns = ns, .covered_ns = ns}, room);
    }
}

struct grouping_state {
    struct request_group group;
    struct group_query query;
    struct catalog *catalog;
    GHashTable *set; /* of the group's activities */
    struct await_coverage coverage;
};

static void merge_sums(struct grouping_state *state, const struct stack_sums *sums, double share)
{
    guint keys = state->query.keys;
    const struct stack *stack = sums->stack ? sums->stack : state->catalog->root;
    struct route_activity key = sums->activity;
    if (state->query.wanted && !stack_filter_wants(state->query.wanted, stack, key.name))
        return;
    key.sums = (struct step_sums){0};
    key.peer = keys & BY_PEER ? key.peer : NULL;
    if (keys & BY_METHOD) {
        struct blame blame = sums->stack ? blame_stack(stack, state->catalog)
                                         : (struct blame){.method = state->catalog->unknown};
        key.method = blame.method;
        if (keys & BY_LINE && blame.frame && key.kind != STEP_CPU)
            key.line = blame.frame->location;
    }
    struct route_activity *activity = g_hash_table_lookup(state->set, &key);
    if (!activity) {
        activity = g_memdup2(&key, sizeof key);
        g_hash_table_add(state->set, activity);
        g_ptr_array_add(state->group.activities, activity);
    }
    add_sums(&activity->sums, &sums->activity.sums, share);
}

/* SHARE is how much of the band belongs to the group. */
static void merge_band(struct grouping_state *state, const struct band *band, double share)
{
    struct request_group *group = &state->group;
    group->count += share * (double)band->count;
    group->duration_ns += share * band->duration_ns;
    for (int part = 0; part < PART_COUNT; part++)
        group->parts_ns[part] += share * band->parts_ns[part];
    group->allocated += share * band->allocated;
    request_sums_add(&state->coverage.actual, band->coverage.actual, share);
    request_sums_add(&state->coverage.weighted, band->coverage.weighted, share);
    for (guint i = 0; band->sums && i < band->sums->len; i++)
        merge_sums(state, band->sums->pdata[i], share);
}

static void take_means(struct request_group *group, const struct await_coverage *coverage)
{
    group->duration_ns /= group->count;
    for (int part = 0; part < PART_COUNT; part++)
        group->parts_ns[part] /= group->count;
    group->allocated /= group->count;
    group->lacks_awaits =
        coverage->weighted.count == 0 && group->parts_ns[PART_AWAITING] > group->duration_ns / 100;
    struct request_sums correction = await_correction(coverage);
    for (guint i = 0; i < group->activities->len; i++) {
        struct route_activity *activity = group->activities->pdata[i];
        struct step_sums means = {0};
        add_sums(&means, &activity->sums, 1 / group->count);
        if (activity->kind == STEP_AWAIT) {
            means.count *= correction.count;
            means.ns *= correction.ns;
            means.covered_ns *= correction.ns;
        }
        activity->sums = means;
    }
}

DEFINE_POINTER_ORDER(more_time_first, route_activity, sums.ns, DESCENDING)

struct request_group route_details_group(const struct route_details *details,
                                         struct group_query query, struct catalog *catalog)
{
    g_autoptr(GHashTable) set = g_hash_table_new(route_activity_hash, route_activities_equal);
    struct grouping_state state = {.group.activities = g_ptr_array_new_with_free_func(g_free),
                                   .query = query,
                                   .catalog = catalog,
                                   .set = set};
    guint64 place = 0;
    for (guint i = 0; i < details->bands->len; i++) {
        const struct band *band = details->bands->pdata[i];
        guint64 from = MAX(place, query.first);
        place += band->count;
        guint64 to = MIN(place, query.first + query.count);
        if (from < to)
            merge_band(&state, band, (double)(to - from) / (double)band->count);
    }
    if (state.group.count > 0)
        take_means(&state.group, &state.coverage);
    g_ptr_array_sort(state.group.activities, more_time_first);
    return state.group;
}

void merge_unknown_lines(struct request_group *group)
{
    GPtrArray *activities = group->activities;
    /* By the activity without its line: the only one with a line, or null if there are several. */
    g_autoptr(GHashTable) with_line =
        g_hash_table_new_full(route_activity_hash, route_activities_equal, g_free, NULL);
    for (guint i = 0; i < activities->len; i++) {
        struct route_activity key = *(struct route_activity *)activities->pdata[i];
        if (!g_steal_pointer(&key.line))
            continue;
        gboolean is_first = !g_hash_table_contains(with_line, &key);
        g_hash_table_insert(with_line, g_memdup2(&key, sizeof key),
                            is_first ? activities->pdata[i] : NULL);
    }
    for (guint i = activities->len; i-- > 0;) {
        const struct route_activity *activity = activities->pdata[i];
        struct route_activity *known = g_hash_table_lookup(with_line, activity);
        if (!known)
            continue;
        add_sums(&known->sums, &activity->sums, 1);
        g_ptr_array_remove_index_fast(activities, i);
    }
    g_ptr_array_sort(activities, more_time_first);
}

struct route_activity activity_of_step(const struct request_step *step)
{
    const struct stack *frame = program_frame(step->stack);
    return (struct route_activity){.kind = step->kind,
                                   .span_kind = step->span_kind,
                                   .name = step->name,
                                   .peer = step->peer,
                                   .method = frame ? frame->method : NULL,
                                   .line = frame ? frame->location : NULL};
}
