/* Garbage collections, by their causes: the program asked for them, keeps much alive, or allocates
 * much. */
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

static const char *const collecting_frames[] = {"[GC]", NULL};

static gboolean is_induced(const struct cell *trigger, gconstpointer data G_GNUC_UNUSED)
{
    return trigger_reason(trigger->class) == GC_REASON_INDUCED;
}

static gboolean is_collecting_for(const struct cell *cell, gconstpointer method)
{
    return is_blamed_on(cell, method) &&
           has_frame_beneath(cell, (const char *const[]){"[GC]", "System.GC:", NULL});
}

static void find_inducer(struct survey *survey, const struct culprit *culprit)
{
    guint64 count = culprit->amounts.of[MEASURE_COUNT];
    double gain = gain_of_pause(survey, culprit->weight);
    gboolean is_dear = count >= 3 && culprit->weight >= MILLISECONDS(100) && gain >= 0.02;
    gboolean is_frequent = count >= 20 && gain >= 0.005;
    if (!is_dear && !is_frequent)
        return;
    explain_cpu(survey, is_collecting_for, culprit->method);
    gboolean is_own = culprit->method->role == ROLE_PROGRAM;
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *beneath = beneath_phrase(culprit);
    add_finding(survey,
                (struct finding){.problem = "induced-gc",
                                 .gain = gain,
                                 .cure = "Let the collector choose when to run.",
                                 .command = report_command(survey, "--section=gc", NULL),
                                 .method = is_own ? culprit->method : NULL,
                                 .line = culprit->line,
                                 .topic = TOPIC_GC},
                "%s induces %s collections%s, which pause the program for %s (%s of the run).",
                place, as_count(count).text, beneath, as_time(culprit->weight).text,
                as_percent(gain).text);
    survey->has_inducer = TRUE;
}

void find_induced_collections(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    g_autoptr(GPtrArray) induced =
        select_cells(profile->collector.triggers->cells, is_induced, NULL);
    g_autoptr(GPtrArray) culprits = rank_culprits(induced, profile->catalog, MEASURE_NS);
    for (guint i = 0; i < MIN(culprits->len, FINDING_LIMIT); i++)
        find_inducer(survey, g_ptr_array_index(culprits, i));
}

/* With a small heap, a pause is long only because the process was kept from running. */
static gboolean is_long_pause(const struct survey *survey, const struct collection *collection)
{
    gboolean is_explained = collection->has_shot || collection->reason == GC_REASON_HEAP_SHOT ||
                            (collection->reason == GC_REASON_INDUCED && survey->has_inducer);
    return !is_explained && collection->heap_bytes >= MEGABYTES(32) &&
           (double)collection->pause_ns >= (double)MILLISECONDS(100) * survey->stretch;
}

/* Any allocation may set off a collection, so a method is named only if it did so repeatedly.
 */
static const struct culprit *main_trigger(const GPtrArray *culprits, guint64 paused_ns)
{
    const struct culprit *first = culprits->len > 0 ? g_ptr_array_index(culprits, 0) : NULL;
    return first && first->cells->len > 1 && first->weight > paused_ns / 2 ? first : NULL;
}

void find_long_pauses(struct survey *survey)
{
    const GArray *collections = survey->profile->collector.collections;
    g_autoptr(GPtrArray) pauses = g_ptr_array_new_with_free_func(g_free);
    const struct collection *longest = NULL;
    guint64 by_allocation_ns = 0;
    for (guint i = 0; i < collections->len; i++) {
        const struct collection *collection = &g_array_index(collections, struct collection, i);
        if (!is_long_pause(survey, collection))
            continue;
        struct cell pause = {.stack = collection->stack ? collection->stack
                                                        : survey->profile->catalog->root,
                             .amounts.of[MEASURE_NS] = collection->pause_ns};
        g_ptr_array_add(pauses, g_memdup2(&pause, sizeof pause));
        by_allocation_ns += collection->reason == GC_REASON_INDUCED ? 0 : collection->pause_ns;
        longest = longest && longest->pause_ns >= collection->pause_ns ? longest : collection;
    }
    guint64 ns = sum_cells(pauses).of[MEASURE_NS];
    double gain = gain_of_pause(survey, ns);
    if (!longest || survey->is_narrowed || (gain < 0.01 && longest->pause_ns < MILLISECONDS(500)))
        return;
    survey->long_pauses_ns = by_allocation_ns;
    g_autoptr(GPtrArray) culprits = rank_program(survey, pauses, MEASURE_NS);
    const struct culprit *culprit = main_trigger(culprits, ns);
    g_autofree char *place = culprit ? place_phrase(culprit->method, culprit->line) : NULL;
    g_autofree char *cause = culprit
                                 ? g_strdup_printf(", set off by %s", place)
                                 : process_phrase(survey->profile->recordings, longest->recording);
    add_finding(survey,
                (struct finding){.problem = "long-pause",
                                 .gain = gain,
                                 .cure = "Keep fewer objects alive; -e heapshot shows them.",
                                 .command = report_command(survey, "--section=gc", NULL),
                                 .method = culprit ? culprit->method : NULL,
                                 .line = culprit ? culprit->line : NULL,
                                 .topic = TOPIC_GC},
                "Collecting a heap of %s stops the program for up to %s: %s, %s of the run%s.",
                as_bytes(longest->heap_bytes).text, as_time(longest->pause_ns).text,
                as_many(pauses->len, "long pause", "long pauses").text, as_percent(gain).text,
                cause);
}

/* Older logs do not tell why a collection happened. */
static gboolean is_by_allocation(const struct cell *trigger, gconstpointer data G_GNUC_UNUSED)
{
    enum gc_reason reason = trigger_reason(trigger->class);
    return gc_reason_is_allocation(reason) || reason == GC_REASON_UNKNOWN;
}

/* What a storm of exceptions allocates goes away with the storm. */
static gboolean is_not_for_storm(const struct cell *cell, gconstpointer data)
{
    const struct survey *survey = data;
    return !survey->has_storm || !has_frame_beneath(cell, throwing_frames);
}

/* The program's allocations, or the part of them that one method makes. */
struct garbage {
    const struct culprit *culprit; /* null for the whole */
    gboolean is_from_triggers;     /* no allocations were recorded, but those that set off a GC */
    double share;
    guint64 bytes; /* 0 if unknown */
    guint64 collections;
    guint64 paused_ns;
};

/* "1.20 GB of String", "about 40% of all bytes", or the like. The caller frees it. */
static char *amount_phrase(const struct survey *survey, const struct garbage *garbage)
{
    const struct culprit *culprit = garbage->culprit;
    if (!garbage->bytes)
        return g_strdup_printf("about %s of all bytes", as_percent(garbage->share).text);
    gboolean is_exact = !garbage->is_from_triggers &&
                        !profile_is_estimated(survey->profile, &topics[TOPIC_ALLOCATIONS]);
    gboolean has_class = culprit && !garbage->is_from_triggers && culprit->class &&
                         ratio(culprit->class_weight, culprit->weight) >= 0.9;
    g_autofree char *class = class_phrase(has_class ? culprit->class : NULL, "");
    return g_strdup_printf("%s%s%s%s", is_exact ? "" : "about ", as_bytes(garbage->bytes).text,
                           has_class ? " of " : "", class);
}

/* "586 collections (548 ms of pauses) and 40% of the CPU time". The caller frees it. */
static char *cost_phrase(const struct survey *survey, const struct garbage *garbage, guint64 cpu_ns)
{
    GString *cost = g_string_new(NULL);
    if (garbage->collections > 0)
        g_string_append_printf(cost, "%s (%s of pauses)",
                               as_many(garbage->collections, "collection", "collections").text,
                               as_time(garbage->paused_ns).text);
    if (cpu_ns > 0 && survey->cpu_ns > 0)
        g_string_append_printf(cost, "%s%s of the CPU time", cost->len > 0 ? " and " : "",
                               as_percent(ratio(cpu_ns, survey->cpu_ns)).text);
    if (cost->len > 0)
        g_string_prepend(cost, ", costing ");
    return g_string_free(cost, FALSE);
}

static struct finding draft_for_garbage(const struct survey *survey, const struct garbage *garbage,
                                        double gain)
{
    const struct culprit *culprit = garbage->culprit;
    const struct symbol *method = culprit ? culprit->method : NULL;
    struct finding draft = {.problem = "heavy-allocation",
                            .gain = gain,
                            .cure = "Reuse objects or buffers.",
                            .method = method,
                            .line = culprit ? culprit->line : NULL};
    if (!garbage->is_from_triggers) {
        draft.topic = TOPIC_ALLOCATIONS;
        draft.command = report_command(survey, "--section=allocations", method);
    } else {
        draft.topic = TOPIC_GC;
        draft.command = report_command(survey, "--section=gc", NULL);
    }
    return draft;
}

/* All that the method does, but for its own code on lines other than the one that allocates. */
static gboolean is_making_garbage(const struct cell *cell, gconstpointer data)
{
    const struct culprit *culprit = data;
    const struct location *line = cell->stack->location;
    return is_blamed_on(cell, culprit->method) &&
           (cell->stack->method != culprit->method || !line || !culprit->line ||
            line == culprit->line);
}

/* A method's CPU time counts as the cost of its garbage if it does little else, which shows in its
 * rate of allocation or in its pauses. If not, that time is left to the rule for hot methods. */
static gboolean add_if_heavy(struct survey *survey, const struct garbage *garbage,
                             double pause_gain)
{
    const struct culprit *culprit = garbage->culprit;
    g_autoptr(GPtrArray) samples = select_cells(survey->unexplained, is_making_garbage, culprit);
    guint64 cpu_ns = survey->cpu_ns ? sum_cells(samples).of[MEASURE_NS] : garbage->bytes / 2;
    double cpu_gain = gain_of_cpu(survey, cpu_ns);
    gboolean does_little_else = garbage->bytes >= cpu_ns / 2 || pause_gain >= cpu_gain / 10;
    double gain = pause_gain + (does_little_else ? cpu_gain : 0);
    gboolean has_evidence = garbage->is_from_triggers
                                ? garbage->collections >= 5
                                : garbage->collections >= 5 || garbage->bytes >= MEGABYTES(100);
    if (!has_evidence || gain < 0.05 || gain * (double)survey->run_ns < (double)MILLISECONDS(100))
        return FALSE;
    if (does_little_else)
        explain_cpu(survey, is_making_garbage, culprit);
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *amount = amount_phrase(survey, garbage);
    g_autofree char *beneath = beneath_phrase(culprit);
    g_autofree char *cost = cost_phrase(survey, garbage, does_little_else ? cpu_ns : 0);
    add_finding(survey, draft_for_garbage(survey, garbage, gain), "%s allocates %s%s%s.", place,
                amount, beneath, cost);
    return TRUE;
}

static struct garbage part_of(const struct garbage *all, const struct culprit *culprit,
                              guint64 whole_weight)
{
    struct garbage part = {.culprit = culprit,
                           .is_from_triggers = all->is_from_triggers,
                           .share = ratio(culprit->weight, whole_weight),
                           .bytes = culprit->amounts.of[MEASURE_BYTES],
                           .collections = culprit->amounts.of[MEASURE_COUNT],
                           .paused_ns = culprit->amounts.of[MEASURE_NS]};
    if (!all->is_from_triggers) {
        part.collections = (guint64)(part.share * (double)all->collections + 0.5);
        part.paused_ns = (guint64)(part.share * (double)all->paused_ns);
    }
    return part;
}

/* For collections that cost much although no method stands out. LEADER may be null. */
static void add_widespread_garbage(struct survey *survey, const struct garbage *all,
                                   const struct garbage *leader, double gain)
{
    g_autofree char *bytes = all->bytes ? amount_phrase(survey, all) : NULL;
    g_autofree char *allocates =
        bytes ? g_strconcat("allocates ", bytes, " and ", NULL) : g_strdup("");
    g_autofree char *place =
        leader ? place_phrase(leader->culprit->method, leader->culprit->line) : NULL;
    g_autofree char *lead = leader
                                ? g_strdup_printf("; %s leads with about %s of the %s", place,
                                                  as_percent(leader->share).text,
                                                  all->is_from_triggers ? "collections" : "bytes")
                                : g_strdup("");
    struct finding draft = draft_for_garbage(survey, all, gain);
    draft.cure = survey->is_on_mono ? "Allocate less, or set MONO_GC_PARAMS=nursery-size=64m."
                                    : "Allocate less, or raise DOTNET_GCgen0size.";
    add_finding(survey, draft,
                "The program %sis paused by %s collections, for %s (%s of the run)%s.", allocates,
                as_count(all->collections).text, as_time(all->paused_ns).text,
                as_percent(gain_of_pause(survey, all->paused_ns)).text, lead);
}

void find_heavy_allocation(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    const struct tally *allocations = profile->tallies[TOPIC_ALLOCATIONS];
    g_autoptr(GPtrArray) triggers =
        select_cells(profile->collector.triggers->cells, is_by_allocation, NULL);
    struct amounts collected = sum_cells(triggers);
    gboolean is_from_triggers = tally_is_empty(allocations);
    const GPtrArray *evidence = is_from_triggers ? triggers : allocations->cells;
    enum measure by = is_from_triggers ? MEASURE_COUNT : MEASURE_BYTES;
    struct amounts whole = sum_cells(evidence);
    struct garbage all = {.is_from_triggers = is_from_triggers,
                          .share = 1,
                          .bytes = whole.of[MEASURE_BYTES],
                          .collections = collected.of[MEASURE_COUNT],
                          .paused_ns = collected.of[MEASURE_NS]};
    double unexplained = 1 - MIN(1, ratio(survey->long_pauses_ns, all.paused_ns));

    /* A method that only happens to set off a collection is not to blame for its CPU time. */
    explain_cpu(survey, has_frame_beneath, collecting_frames);
    g_autoptr(GPtrArray) own = select_cells(evidence, is_not_for_storm, survey);
    g_autoptr(GPtrArray) culprits = rank_program(survey, own, by);
    gboolean has_found = FALSE;
    for (guint i = 0; i < culprits->len; i++) {
        struct garbage part = part_of(&all, g_ptr_array_index(culprits, i), whole.of[by]);
        if (part.share < 0.2)
            break;
        /* Where the pauses are mostly long ones, what it allocates is no garbage. */
        if (unexplained < 0.5 && gain_claimed_for(survey, part.culprit->method) > 0)
            continue;
        has_found |=
            add_if_heavy(survey, &part, gain_of_pause(survey, part.paused_ns) * unexplained);
    }

    double gain = gain_of_pause(survey, all.paused_ns) * unexplained;
    if (has_found || unexplained < 0.5 || gain < 0.1 || all.paused_ns < MILLISECONDS(100) ||
        all.collections < 5)
        return;
    struct garbage leader = {0};
    if (culprits->len > 0)
        leader = part_of(&all, g_ptr_array_index(culprits, 0), whole.of[by]);
    gboolean is_known = leader.culprit && (!is_from_triggers || leader.collections >= 5);
    add_widespread_garbage(survey, &all, is_known ? &leader : NULL, gain);
}
