#include "decoder/analyses/noise.h"

enum {
    CLOCKED_STEP_NS = 500000,
    CHANCE_WAIT_NS = 10000000, /* a time slice, for which a lock's holder may be off its CPU */
};

static double square(double value)
{
    return value * value;
}

/* Turns the sum of the waits' squares into their spread around their mean. One more wait is added,
 * since a thread that meets a lock's holder in one run may just miss it in the next. */
static void settle_waits(struct amounts *waits)
{
    double count = (double)MAX(waits->of[MEASURE_COUNT], 1);
    double mean = (double)waits->of[MEASURE_NS] / count;
    double spread = waits->variance[MEASURE_NS] - count * square(mean);
    waits->variance[MEASURE_NS] = MAX(spread, 0) + square(MIN(mean, CHANCE_WAIT_NS));
}

static void settle_cell(const struct topic *topic, struct amounts *amounts)
{
    if (is_topic_of_waits(topic->id))
        settle_waits(amounts);
    else if (!topic_has(topic, TOPIC_SAMPLES_TIME))
        amounts->variance[MEASURE_NS] += (double)amounts->of[MEASURE_NS] * CLOCKED_STEP_NS;
}

/* A thread's samples cover its time, except for rounding to whole samples at its two ends. But a
 * thread with a single sample may be far shorter than that, and have got it by luck. */
static double error_of_thread(const struct amounts *samples)
{
    double count = (double)samples->of[MEASURE_COUNT];
    return samples->variance[MEASURE_NS] / (count > 1 ? 6 * count : 1);
}

struct population noise_settle(const struct topic *topic, struct tally *tally,
                               const struct filter *filter, const struct catalog *catalog)
{
    g_autofree struct cell *threads = g_new0(struct cell, catalog->thread_count);
    for (guint i = 0; i < tally->cells->len; i++) {
        struct cell *cell = g_ptr_array_index(tally->cells, i);
        settle_cell(topic, &cell->amounts);
        threads[cell->thread->index].thread = cell->thread;
        amounts_add(&threads[cell->thread->index].amounts, &cell->amounts);
    }
    struct population population = {.is_measured = topic->metrics->measure == MEASURE_NS &&
                                                   !is_topic_of_waits(topic->id) &&
                                                   topic->id != TOPIC_AWAITS};
    for (guint i = 0; i < catalog->thread_count; i++) {
        if (!threads[i].thread || !filter_wants_thread(filter, threads[i].thread))
            continue;
        amounts_add(&population.all, &threads[i].amounts);
        if (topic_has(topic, TOPIC_SAMPLES_TIME))
            population.error += error_of_thread(&threads[i].amounts);
    }
    return population;
}

/* The weight of the sample that a random unit of the amount is in. */
static double typical_weight(const struct amounts *amounts, enum measure measure)
{
    return amounts->variance[measure] / (double)MAX(amounts->of[measure], 1);
}

double noise_variance(const struct population *population, const struct amounts *part,
                      enum measure measure)
{
    double inside = part->variance[measure];
    /* A part without samples may have just missed one. */
    double unseen = part->of[measure] ? 0 : square(typical_weight(&population->all, measure));
    if (!population->is_measured)
        return inside + unseen;
    /* With equal weights this is the binomial variance. No change under one sample can be seen. */
    double share = MIN((double)part->of[measure] / (double)MAX(population->all.of[measure], 1), 1);
    double outside = MAX(population->all.variance[measure] - inside, 0);
    return square(1 - share) * inside + square(share) * (outside + population->error) +
           square(typical_weight(part, measure)) + unseen;
}
