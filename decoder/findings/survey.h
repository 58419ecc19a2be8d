/* What the rules share: the measures of the run, and what no finding explains yet. */
#ifndef DECODER_FINDINGS_SURVEY_H
#define DECODER_FINDINGS_SURVEY_H

#include "decoder/analyses/lock_rows.h"
#include "decoder/analyses/profile.h"
#include "decoder/findings/finding.h"
#include "decoder/model/search_paths.h"

enum {
    FINDING_LIMIT = 5
};

#define MILLISECONDS(count) ((guint64)(count)*1000000)
#define MEGABYTES(count) ((guint64)(count)*1000000)

struct survey {
    const struct profile *profile;
    char **paths;
    const struct search_paths *search;

    guint64 run_ns; /* how long at least one process was being recorded */
    guint64 cpu_ns; /* in all samples */
    double stretch; /* how long a second of CPU time took, with the waits for a CPU; at least 1 */
    gboolean is_narrowed; /* to some threads or code, so that no figure of a whole process fits */

    gboolean is_on_mono;

    GPtrArray *locks;       /* struct lock_row, for the few that were waited for most */
    GPtrArray *unexplained; /* cells of CPU samples */
    GPtrArray *findings;

    /* What findings have explained already, besides CPU time. */
    GPtrArray *stuck_waits; /* a cell for each */
    guint64 long_pauses_ns; /* of the collections that allocation set off */
    gboolean has_slow_start;
    gboolean has_storm;
    gboolean has_inducer;
    gboolean is_throttled;
};

void survey_init(struct survey *survey, const struct profile *profile, char **paths,
                 const struct search_paths *search);
void survey_clear(struct survey *survey);

/* Returns 0 if WHOLE is. */
static inline double ratio(guint64 part, guint64 whole)
{
    return whole ? (double)part / (double)whole : 0;
}

/* The share of the run that would be won without that much CPU time. Threads that run side by side
 * share the run among them, so the gains of all CPU time add up to at most 1. */
double gain_of_cpu(const struct survey *survey, guint64 ns);

/* The same for time in which all threads stood still. */
double gain_of_pause(const struct survey *survey, guint64 ns);

typedef gboolean cell_test(const struct cell *cell, gconstpointer data);

/* Returns a new array of those CELLS that pass. */
GPtrArray *select_cells(const GPtrArray *cells, cell_test *passes, gconstpointer data);

struct amounts sum_cells(const GPtrArray *cells);

/* The route that has over half of the weight in CELLS, or null. Work before routing has none. */
const struct symbol *main_route(const GPtrArray *cells, enum measure by);

/* Takes the samples that pass out of the unexplained ones, and returns their sum. */
struct amounts explain_cpu(struct survey *survey, cell_test *passes, gconstpointer data);

/* Whether a frame beneath the program frame has one of PARTS in its name. PARTS is an array of
 * texts that ends with null. This is a cell_test. */
gboolean has_frame_beneath(const struct cell *cell, gconstpointer parts);

/* Whether METHOD is that of the cell's program frame. This is a cell_test. */
gboolean is_blamed_on(const struct cell *cell, gconstpointer method);

/* As rank_culprits(), without the stand-ins. */
GPtrArray *rank_program(const struct survey *survey, const GPtrArray *cells, enum measure by);

/* Calls FIND for the first few of rank_program(). */
void find_for_each(struct survey *survey, const GPtrArray *cells, enum measure by,
                   void (*find)(struct survey *survey, const struct culprit *culprit));

/* The highest gain of the findings that name METHOD so far, or 0. */
double gain_claimed_for(const struct survey *survey, const struct symbol *method);

/* Adds a copy of DRAFT, with a sentence made from FORMAT. A finding with a method
 * is STANDING_CODE, and one without is STANDING_PROCESS, unless the draft has a later standing. */
void add_finding(struct survey *survey, struct finding draft, const char *format, ...)
    G_GNUC_PRINTF(3, 4);

#endif
