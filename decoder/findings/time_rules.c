/* Where the time went: to the recorder, to the JIT compiler, or to a method. */
#include "decoder/findings/next_command.h"
#include "decoder/findings/phrases.h"
#include "decoder/findings/rules.h"

enum {
    ENOUGH_SAMPLES = 20
};

static const char *const compiling_frames[] = {"[JIT]", NULL};

static gboolean is_in_recorder(const struct cell *cell, gconstpointer data G_GNUC_UNUSED)
{
    for (const struct stack *frame = cell->stack; frame->method; frame = frame->parent)
        if (frame->method->role == ROLE_RECORDER)
            return TRUE;
    return FALSE;
}

void set_recorder_aside(struct survey *survey)
{
    explain_cpu(survey, is_in_recorder, NULL);
}

static guint64 time_of_cells(const struct tally *tally, cell_test *passes, gconstpointer data)
{
    g_autoptr(GPtrArray) cells = select_cells(tally->cells, passes, data);
    return sum_cells(cells).of[MEASURE_NS];
}

static gboolean is_recording_a_throw(const struct cell *cell, gconstpointer data)
{
    return is_in_recorder(cell, data) && has_frame_beneath(cell, throwing_frames);
}

/* What it costs to record a storm of exceptions goes away with the storm. */
void find_recorder_overhead(struct survey *survey)
{
    guint64 ns = survey->profile->recorder_ns;
    if (survey->has_storm &&
        time_of_cells(survey->profile->tallies[TOPIC_CPU], is_recording_a_throw, NULL) > ns / 2)
        return;
    double share = ratio(ns, survey->cpu_ns);
    if (share < 0.1 || ns < MILLISECONDS(100))
        return;
    add_finding(survey,
                (struct finding){.problem = "profiler-overhead",
                                 .standing = STANDING_REMARK,
                                 .gain = gain_of_cpu(survey, ns),
                                 .cure = "Record less for truer times.",
                                 .topic = TOPIC_CPU},
                "logprof's own recording took about %s of the CPU time.", as_percent(share).text);
}

static gboolean is_of_generated_code(const struct cell *cell, gconstpointer data G_GNUC_UNUSED)
{
    const struct symbol *method = cell->stack->method;
    return method && method->role != ROLE_GLUE &&
           g_str_has_prefix(method->name, "(wrapper dynamic-method)");
}

/* CELL is of the tally of tiers. Nobody waits for these compilations. */
static gboolean is_in_background(const struct cell *cell, gconstpointer data G_GNUC_UNUSED)
{
    return g_str_equal(cell->class->name, "tier1") ||
           g_str_equal(cell->class->name, "tier1-instrumented");
}

/* Code that the program generates as it runs is no part of start-up. Where that is most of what
 * is compiled, the time is left to the methods that ask for it. */
void find_jit_startup(struct survey *survey)
{
    const struct profile *profile = survey->profile;
    const struct tally *compilations = profile->tallies[TOPIC_JIT];
    struct amounts all = tally_total(compilations);
    guint64 ns = all.of[MEASURE_NS];
    if (time_of_cells(compilations, is_of_generated_code, NULL) > ns / 2)
        return;
    explain_cpu(survey, has_frame_beneath, compiling_frames);

    guint64 background_ns = MIN(ns, time_of_cells(profile->tiers.tally, is_in_background, NULL));
    guint64 cpu_ns = survey->cpu_ns + tally_total(profile->omissions.unsampled).of[MEASURE_NS];
    gboolean is_of_cpu = cpu_ns > 0 && !profile->tiers.wall_timed;
    double share = ratio(ns, is_of_cpu ? cpu_ns : survey->run_ns);
    double gain = gain_of_cpu(survey, ns - background_ns);
    if (ns - background_ns < MILLISECONDS(200) || share < 0.25 || gain < 0.15)
        return;
    survey->has_slow_start = TRUE;
    g_autofree char *background =
        background_ns >= ns / 10
            ? g_strdup_printf("; %s of that was in the background", as_time(background_ns).text)
            : g_strdup("");
    add_finding(
        survey,
        (struct finding){.problem = "jit-startup",
                         .gain = gain,
                         .cure = survey->is_on_mono ? "Precompile the assemblies with mono --aot."
                                                    : "Precompile with PublishReadyToRun.",
                         .command = report_command(survey, "--section=jit", NULL),
                         .topic = TOPIC_JIT},
        "Start-up is %s JIT: %s took %s, about %s of the %s%s.",
        share > 0.5 ? "mostly" : "slowed by the",
        as_many(all.of[MEASURE_COUNT], "compilation", "compilations").text, as_time(ns).text,
        as_percent(share).text, is_of_cpu ? "CPU time" : "run", background);
}

/* Every program has a busiest method. It stands out only if it is far ahead of the crowd, which
 * begins with the fifth. */
static gboolean stands_out(const GPtrArray *culprits, guint index, guint64 whole)
{
    enum {
        FIRST_OF_CROWD = 4
    };
    const struct culprit *culprit = g_ptr_array_index(culprits, index);
    const struct culprit *crowd =
        culprits->len > FIRST_OF_CROWD ? g_ptr_array_index(culprits, FIRST_OF_CROWD) : NULL;
    return culprit->weight >= MILLISECONDS(200) && ratio(culprit->weight, whole) >= 0.1 &&
           (!crowd || culprit->weight >= crowd->weight * 5 / 2);
}

static void add_hot_method(struct survey *survey, const struct culprit *culprit)
{
    guint64 with_rest_ns =
        time_of_cells(survey->profile->tallies[TOPIC_CPU], is_blamed_on, culprit->method);
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *beneath = beneath_phrase(culprit);
    add_finding(
        survey,
        (struct finding){.problem = "hot-method",
                         .gain = gain_of_cpu(survey, culprit->weight),
                         .cure = "Make it do less, or call it less often.",
                         .command = report_command(survey, "--section=cpu", culprit->method),
                         .method = culprit->method,
                         .line = culprit->line,
                         .topic = TOPIC_CPU},
        "%s uses about %s of the CPU time (%s%s)%s.", place,
        as_percent(ratio(culprit->weight, survey->cpu_ns)).text, as_time(culprit->weight).text,
        ratio(culprit->weight, with_rest_ns) < 0.95 ? ", without the runtime's part" : "", beneath);
}

static gboolean is_compiling_for(const struct cell *cell, gconstpointer method)
{
    return is_blamed_on(cell, method) && has_frame_beneath(cell, compiling_frames);
}

/* Code that runs for the first time also loads classes and fills caches. So where start-up is a
 * finding, a method that spends much of its time in the JIT is cold rather than hot. */
static gboolean is_warming_up(const struct survey *survey, const struct culprit *culprit)
{
    return survey->has_slow_start &&
           time_of_cells(survey->profile->tallies[TOPIC_CPU], is_compiling_for, culprit->method) >
               culprit->weight / 3;
}

/* A method that has a finding already is hot too only if that would win far more. */
void find_hot_methods(struct survey *survey)
{
    g_autoptr(GPtrArray) culprits = rank_program(survey, survey->unexplained, MEASURE_NS);
    for (guint i = 0; i < culprits->len && stands_out(culprits, i, survey->cpu_ns); i++) {
        const struct culprit *culprit = g_ptr_array_index(culprits, i);
        double gain = gain_of_cpu(survey, culprit->weight);
        if (culprit->amounts.of[MEASURE_COUNT] >= ENOUGH_SAMPLES && gain >= 0.1 &&
            gain > 2 * gain_claimed_for(survey, culprit->method) && !is_warming_up(survey, culprit))
            add_hot_method(survey, culprit);
    }
}

struct leader {
    enum topic_id topic;
    const char *problem;
    const char *whole;
    const char *options;
};

/* The names of spans are nobody's methods, so they are ranked as stand-ins. */
static void find_time_leader(struct survey *survey, const struct leader *leader)
{
    const struct tally *tally = survey->profile->tallies[leader->topic];
    gboolean is_span = leader->topic == TOPIC_SPANS;
    g_autoptr(GPtrArray) culprits =
        is_span ? rank_culprits(tally->cells, survey->profile->catalog, MEASURE_NS)
                : rank_program(survey, tally->cells, MEASURE_NS);
    guint64 whole_ns = sum_cells(tally->cells).of[MEASURE_NS];
    if (culprits->len == 0 || !stands_out(culprits, 0, whole_ns))
        return;
    const struct culprit *culprit = g_ptr_array_index(culprits, 0);
    gboolean is_sampled = topic_has(&topics[leader->topic], TOPIC_SAMPLES_TIME);
    if (gain_claimed_for(survey, culprit->method) > 0 ||
        (is_sampled && culprit->amounts.of[MEASURE_COUNT] < ENOUGH_SAMPLES))
        return;
    g_autofree char *place = place_phrase(culprit->method, culprit->line);
    g_autofree char *beneath = beneath_phrase(culprit);
    add_finding(
        survey,
        (struct finding){.problem = leader->problem,
                         .standing = STANDING_REMARK,
                         .gain = ratio(culprit->weight, MAX(whole_ns, survey->run_ns)),
                         .cure = "That includes waiting, which may be harmless.",
                         .command = report_command(survey, leader->options, culprit->method),
                         .method = is_span ? NULL : culprit->method,
                         .line = culprit->line,
                         .topic = leader->topic},
        "%s leads with %s%s of %s (%s)%s.", place, is_sampled ? "about " : "",
        as_percent(ratio(culprit->weight, whole_ns)).text, leader->whole,
        as_time(culprit->weight).text, beneath);
}

void find_time_leaders(struct survey *survey)
{
    static const struct leader leaders[] = {
        {TOPIC_CALLS, "call-time", "the time in calls", "--section=calls"},
        {TOPIC_WALL, "wall-time", "the threads' wall time", "--section=wall"},
        {TOPIC_SPANS, "span-time", "the time in spans", "--section=spans"},
    };
    for (gsize i = 0; i < G_N_ELEMENTS(leaders); i++)
        find_time_leader(survey, &leaders[i]);
}
