#include "decoder/findings/survey.h"

#include "decoder/analyses/processes.h"

#include <string.h>

/* Processes that ran at the same time count once. */
static guint64 measure_run(const struct profile *profile)
{
    const struct filter *filter = profile->filter;
    g_autoptr(Processes) processes = place_processes(profile->recordings);
    guint64 run_ns = 0;
    guint64 covered_ns = 0;
    for (guint i = 0; i < processes->list->len; i++) {
        const struct process *process = &g_array_index(processes->list, struct process, i);
        const struct recording *recording = process->recording;
        guint64 length_ns = filter_overlap(filter, 0, recording->duration_ns);
        guint64 stopped_ns =
            recording_time_stopped(recording, "sample", filter->from_ns, filter->to_ns);
        guint64 start_ns = MAX(covered_ns, process->axis_ns);
        covered_ns = MAX(start_ns, process->axis_ns + length_ns - MIN(length_ns, stopped_ns));
        run_ns += covered_ns - start_ns;
    }
    return run_ns;
}

static double measure_stretch(const struct profile *profile)
{
    const GArray *processes = profile->cpu_pressure.processes;
    guint64 cpu_ns = 0;
    guint64 waited_ns = 0;
    for (guint i = 0; i < processes->len; i++) {
        cpu_ns += g_array_index(processes, struct process_pressure, i).cpu_ns;
        waited_ns += g_array_index(processes, struct process_pressure, i).waited_ns;
    }
    return 1 + ratio(waited_ns, cpu_ns);
}

static gboolean is_on_mono(const struct profile *profile)
{
    const struct recording *recording = g_ptr_array_index(profile->recordings, 0);
    return g_ascii_strncasecmp(recording->runtime, "mono", strlen("mono")) == 0;
}

static void finding_free(gpointer data)
{
    struct finding *finding = data;
    g_free(finding->text);
    g_free(finding->command);
    g_free(finding);
}

void survey_init(struct survey *survey, const struct profile *profile, char **paths,
                 const struct search_paths *search)
{
    const struct filter *filter = profile->filter;
    const struct tally *cpu = profile->tallies[TOPIC_CPU];
    *survey = (struct survey){.profile = profile,
                              .paths = paths,
                              .search = search,
                              .run_ns = measure_run(profile),
                              .cpu_ns = tally_total(cpu).of[MEASURE_NS],
                              .stretch = measure_stretch(profile),
                              .is_narrowed = filter->thread || filter->assembly || filter->name ||
                                             filter_picks_requests(filter),
                              .is_on_mono = is_on_mono(profile),
                              .locks = rank_locks(&profile->locks, FINDING_LIMIT, NULL),
                              .unexplained = g_ptr_array_new(),
                              .findings = g_ptr_array_new_with_free_func(finding_free),
                              .stuck_waits = g_ptr_array_new_with_free_func(g_free)};
    g_ptr_array_extend(survey->unexplained, cpu->cells, NULL, NULL);
}

void survey_clear(struct survey *survey)
{
    g_ptr_array_unref(survey->locks);
    g_ptr_array_unref(survey->stuck_waits);
    g_ptr_array_unref(survey->findings);
    g_ptr_array_unref(survey->unexplained);
}

double gain_of_cpu(const struct survey *survey, guint64 ns)
{
    return (double)ns / MAX((double)survey->run_ns / survey->stretch, (double)survey->cpu_ns);
}

double gain_of_pause(const struct survey *survey, guint64 ns)
{
    return ratio(ns, survey->run_ns);
}

GPtrArray *select_cells(const GPtrArray *cells, cell_test *passes, gconstpointer data)
{
    GPtrArray *selected = g_ptr_array_new();
    for (guint i = 0; i < cells->len; i++)
        if (passes(g_ptr_array_index(cells, i), data))
            g_ptr_array_add(selected, g_ptr_array_index(cells, i));
    return selected;
}

struct amounts sum_cells(const GPtrArray *cells)
{
    struct amounts sum = {0};
    for (guint i = 0; i < cells->len; i++)
        amounts_add(&sum, &((const struct cell *)g_ptr_array_index(cells, i))->amounts);
    return sum;
}

static gboolean is_on_route(const struct cell *cell, gconstpointer route)
{
    return cell->route == route;
}

/* Different routes cancel each other out, so only one with a majority can be left. */
const struct symbol *main_route(const GPtrArray *cells, enum measure by)
{
    const struct symbol *leader = NULL;
    guint64 lead = 0;
    for (guint i = 0; i < cells->len; i++) {
        const struct cell *cell = g_ptr_array_index(cells, i);
        guint64 weight = cell->amounts.of[by];
        if (cell->route == leader) {
            lead += weight;
        } else if (weight > lead) {
            leader = cell->route;
            lead = weight - lead;
        } else {
            lead -= weight;
        }
    }
    if (!leader || g_str_equal(leader->name, ROUTE_NOT_YET_KNOWN))
        return NULL;
    g_autoptr(GPtrArray) own = select_cells(cells, is_on_route, leader);
    return sum_cells(own).of[by] > sum_cells(cells).of[by] / 2 ? leader : NULL;
}

struct amounts explain_cpu(struct survey *survey, cell_test *passes, gconstpointer data)
{
    g_autoptr(GPtrArray) cells = survey->unexplained;
    survey->unexplained = g_ptr_array_new();
    struct amounts sum = {0};
    for (guint i = 0; i < cells->len; i++) {
        struct cell *cell = g_ptr_array_index(cells, i);
        if (passes(cell, data))
            amounts_add(&sum, &cell->amounts);
        else
            g_ptr_array_add(survey->unexplained, cell);
    }
    return sum;
}

gboolean has_frame_beneath(const struct cell *cell, gconstpointer parts)
{
    for (const struct stack *frame = cell->stack;
         frame->method && frame->method->role != ROLE_PROGRAM; frame = frame->parent)
        for (const char *const *part = parts; *part; part++)
            if (strstr(frame->method->name, *part))
                return TRUE;
    return FALSE;
}

gboolean is_blamed_on(const struct cell *cell, gconstpointer method)
{
    const struct stack *frame = program_frame(cell->stack);
    return frame && frame->method == method;
}

GPtrArray *rank_program(const struct survey *survey, const GPtrArray *cells, enum measure by)
{
    GPtrArray *culprits = rank_culprits(cells, survey->profile->catalog, by);
    for (guint i = culprits->len; i-- > 0;)
        if (((const struct culprit *)g_ptr_array_index(culprits, i))->method->role != ROLE_PROGRAM)
            g_ptr_array_remove_index(culprits, i);
    return culprits;
}

void find_for_each(struct survey *survey, const GPtrArray *cells, enum measure by,
                   void (*find)(struct survey *survey, const struct culprit *culprit))
{
    g_autoptr(GPtrArray) culprits = rank_program(survey, cells, by);
    for (guint i = 0; i < MIN(culprits->len, FINDING_LIMIT); i++)
        find(survey, g_ptr_array_index(culprits, i));
}

double gain_claimed_for(const struct survey *survey, const struct symbol *method)
{
    double gain = 0;
    for (guint i = 0; i < survey->findings->len; i++) {
        const struct finding *finding = g_ptr_array_index(survey->findings, i);
        gain = finding->method == method ? MAX(gain, finding->gain) : gain;
    }
    return gain;
}

void add_finding(struct survey *survey, struct finding draft, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    draft.text = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    draft.gain = MIN(draft.gain, 1);
    if (draft.standing == STANDING_CODE && !draft.method)
        draft.standing = STANDING_PROCESS;
    g_ptr_array_add(survey->findings, g_memdup2(&draft, sizeof draft));
}
