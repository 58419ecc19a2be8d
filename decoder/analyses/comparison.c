#include "decoder/analyses/comparison.h"

#include "decoder/analyses/ranking.h"
#include "decoder/model/order.h"

#include <math.h>

enum {
    /* A run has dozens of large methods and classes, and each is a chance for a false alarm. */
    STANDARD_ERRORS_OF_PARTS = 4,
    LEAST_SHARE_PERCENT = 5
};

struct side {
    const struct tally *tally;
    const struct catalog *catalog;
    const struct metric *metric;
    const struct population *population;
    struct amounts whole;
    guint64 request_count; /* 0 if totals are compared */
};

static struct side side_of(const struct profile *profile, const struct metric *metric)
{
    const struct tally *tally = profile_tally(profile, metric);
    return (struct side){tally,
                         profile->catalog,
                         metric,
                         &profile->populations[metric_topic(metric)->id],
                         tally_total(tally),
                         is_compared_per_request(profile) ? profile->requests.count : 0};
}

gboolean is_compared_per_request(const struct profile *profile)
{
    return filter_picks_requests(profile->filter);
}

static guint64 common_count(const struct side sides[2])
{
    return MIN(sides[0].request_count, sides[1].request_count);
}

/* Scales both runs to their common count of requests. A request that had not ended with its log
 * has left work but is not counted, so the work of one request is noise too. page/diff.js has the
 * same formula. */
static struct change scaled_change(const struct side sides[2], const struct amounts *amounts[2])
{
    enum measure measure = sides->metric->measure;
    double count = (double)common_count(sides);
    double scaled[2];
    double variance = 0;
    for (int i = 0; i < 2; i++) {
        double scale = count / (double)sides[i].request_count;
        scaled[i] = MIN(round((double)amounts[i]->of[measure] * scale), 1e18);
        variance += scale * scale * noise_variance(sides[i].population, amounts[i], measure);
    }
    double noise = STANDARD_ERRORS * sqrt(variance) + ceil(MAX(scaled[0], scaled[1]) / count);
    return (struct change){(guint64)scaled[0], (guint64)scaled[1], (guint64)MIN(noise, 1e18)};
}

static struct change change_of(const struct side sides[2], const struct amounts *before,
                               const struct amounts *after)
{
    if (sides[0].request_count != sides[1].request_count)
        return scaled_change(sides, (const struct amounts *[]){before, after});
    enum measure measure = sides->metric->measure;
    double noise = STANDARD_ERRORS * sqrt(noise_variance(sides[0].population, before, measure) +
                                          noise_variance(sides[1].population, after, measure));
    return (struct change){before->of[measure], after->of[measure], (guint64)MIN(noise, 1e18)};
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return symbol_compare((*(struct row *const *)a)->symbol, (*(struct row *const *)b)->symbol);
}

static int growth_first(gconstpointer a, gconstpointer b)
{
    struct change first = ((const struct changed_row *)a)->self;
    struct change second = ((const struct changed_row *)b)->self;
    if (change_is_noise(first) != change_is_noise(second))
        return change_is_noise(first) - change_is_noise(second);
    return DESCENDING(change_amount(first), change_amount(second));
}

static GArray *compare_rows(const struct side sides[2], gboolean by_class)
{
    static const struct row absent;
    g_autoptr(GPtrArray) before =
        rank_rows(sides[0].tally, sides[0].catalog, by_class, sides->metric->measure);
    g_autoptr(GPtrArray) after =
        rank_rows(sides[1].tally, sides[1].catalog, by_class, sides->metric->measure);
    g_ptr_array_sort(before, by_name);
    g_ptr_array_sort(after, by_name);
    GArray *rows = g_array_new(FALSE, FALSE, sizeof(struct changed_row));
    for (guint i = 0, j = 0; i < before->len || j < after->len;) {
        int order = i == before->len  ? 1
                    : j == after->len ? -1
                                      : by_name(&before->pdata[i], &after->pdata[j]);
        const struct row *old = order <= 0 ? g_ptr_array_index(before, i++) : &absent;
        const struct row *new = order >= 0 ? g_ptr_array_index(after, j++) : &absent;
        struct change self = change_of(sides, &old->self, &new->self);
        struct changed_row row = {order < 0 ? old->symbol : new->symbol, self,
                                  by_class ? self : change_of(sides, &old->total, &new->total)};
        g_array_append_val(rows, row);
    }
    g_array_sort(rows, growth_first);
    return rows;
}

struct comparison compare_profiles(const struct profile *before, const struct profile *after,
                                   const struct metric *metric)
{
    const struct side sides[] = {side_of(before, metric), side_of(after, metric)};
    gboolean has_classes = topic_has(metric_topic(metric), TOPIC_BY_CLASS);
    return (struct comparison){metric, common_count(sides),
                               change_of(sides, &sides[0].whole, &sides[1].whole),
                               compare_rows(sides, FALSE),
                               has_classes ? compare_rows(sides, TRUE)
                                           : g_array_new(FALSE, FALSE, sizeof(struct changed_row))};
}

void comparison_clear(struct comparison *comparison)
{
    g_array_unref(comparison->methods);
    g_array_unref(comparison->classes);
}

gboolean change_is_negligible(struct change change, enum measure measure)
{
    static const gint64 least[MEASURE_LIMIT] = {
        [MEASURE_COUNT] = 10, [MEASURE_BYTES] = 10000, [MEASURE_NS] = 10000000};
    return ABS(change_amount(change)) < least[measure];
}

static gboolean grew_over(struct change change, enum measure measure, double percent,
                          int standard_errors)
{
    return !change_is_negligible(change, measure) &&
           (double)change_amount(change) >
               (double)change.noise * standard_errors / STANDARD_ERRORS &&
           (double)change.after > (double)change.before * (1 + percent / 100);
}

static struct regression find_in(const GArray *rows, const struct comparison *comparison,
                                 double percent)
{
    struct change whole = comparison->whole;
    for (guint i = 0; i < rows->len; i++) {
        const struct changed_row *row = &g_array_index(rows, struct changed_row, i);
        if (grew_over(row->total, comparison->metric->measure, percent, STANDARD_ERRORS_OF_PARTS) &&
            row->total.after >= whole.after / 100 * LEAST_SHARE_PERCENT &&
            change_amount(whole) >= change_amount(row->total) / 2)
            return (struct regression){TRUE, row->symbol, row->total};
    }
    return (struct regression){0};
}

struct regression find_regression(const struct comparison *comparison, double percent)
{
    if (grew_over(comparison->whole, comparison->metric->measure, percent, STANDARD_ERRORS))
        return (struct regression){TRUE, NULL, comparison->whole};
    struct regression of_class = find_in(comparison->classes, comparison, percent);
    return of_class.found ? of_class : find_in(comparison->methods, comparison, percent);
}
