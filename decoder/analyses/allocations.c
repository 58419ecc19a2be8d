#include "decoder/analyses/allocations.h"

#include <math.h>

static inline void count_objects(struct amounts *amounts, guint64 count, guint64 bytes)
{
    amounts->of[MEASURE_COUNT] += count;
    amounts->of[MEASURE_BYTES] += bytes;
}

G_GNUC_NO_INLINE static void add_objects(struct tally *tally, const struct event *event,
                                         const struct site *site, guint64 count, guint64 bytes)
{
    struct cell *cell =
        tally_cell(tally, event->thread, site->stack, site->class, event->operation.route);
    count_objects(&cell->amounts, count, bytes);
    if (tally->buckets)
        count_objects(buckets_at(tally->buckets, cell, event->time_ns), count, bytes);
}

/* Allocations come by the million, so their usual case calls no function. */
static inline void add_one_object(const struct allocations *allocations, const struct event *event,
                                  const struct site *site, guint64 bytes)
{
    if (!filter_wants_time(allocations->filter, event->time_ns))
        return;
    struct tally *tally = allocations->tally;
    struct cell *cell =
        tally_recent_cell(tally, event->thread, site->stack, site->class, event->operation.route);
    if (G_LIKELY(cell && !tally->buckets))
        count_objects(&cell->amounts, 1, bytes);
    else
        add_objects(tally, event, site, 1, bytes);
}

static void take_alloc(const struct event *event, gpointer allocations)
{
    add_one_object(allocations, event, event->as.alloc.site, event->as.alloc.site->size);
}

static void take_alloc_sized(const struct event *event, gpointer allocations)
{
    add_one_object(allocations, event, event->as.alloc_sized.site, event->as.alloc_sized.size);
}

static void take_alloc_at(const struct event *event, gpointer allocations)
{
    add_one_object(allocations, event, event->as.alloc_at.site, event->as.alloc_at.size);
}

static double sampled_size(guint64 size)
{
    return (double)CLAMP(size, 1, G_MAXINT64 / 2);
}

/* An object is sampled with the chance 1 - exp(-size / interval), so a sample stands for the
 * inverse of that many objects. */
static double objects_per_sample(double size, guint64 interval)
{
    return -1 / expm1(-size / (double)CLAMP(interval, 1, G_MAXUINT32));
}

static void take_alloc_line(const struct event *event, gpointer data)
{
    struct allocations *allocations = data;
    const __typeof__(event->as.alloc_line) *sample = &event->as.alloc_line;
    const struct site *site = sample->site;
    if (site->stack == site->stack->plain ||
        !filter_wants_time(allocations->filter, event->time_ns))
        return;
    double size = sampled_size(sample->size);
    double objects = round(objects_per_sample(size, sample->interval));
    allocations->line_sample_count++;
    count_objects(tally_at(allocations->line_samples, NULL, site->stack, site->class),
                  (guint64)objects, (guint64)(objects * size));
}

/* The rounding error is added to the next sample's count. The variance is that of Horvitz and
 * Thompson, and so is 0 for an object that is always sampled. */
static void take_alloc_sample(const struct event *event, gpointer data)
{
    struct allocations *allocations = data;
    const __typeof__(event->as.alloc_sample) *sample = &event->as.alloc_sample;
    if (!filter_wants_time(allocations->filter, event->time_ns))
        return;
    double size = sampled_size(sample->size);
    double objects = objects_per_sample(size, sample->interval);
    double count = round(objects + allocations->rounding_error);
    allocations->rounding_error += objects - count;
    allocations->sample_count++;
    double variance = objects * (objects - 1);
    struct amounts amounts = {
        .of = {[MEASURE_COUNT] = (guint64)count, [MEASURE_BYTES] = (guint64)round(objects * size)},
        .variance = {[MEASURE_COUNT] = variance, [MEASURE_BYTES] = variance * size * size}};
    tally_add(allocations->tally,
              (struct cell){event->thread, sample->site->stack, sample->site->class,
                            event->operation.route, amounts},
              event->time_ns);
}

void allocations_init(struct allocations *allocations, struct dispatcher *events,
                      const struct filter *filter, struct tally *tally)
{
    *allocations =
        (struct allocations){.tally = tally, .filter = filter, .line_samples = tally_new()};
    subscribe(events, EVENT_alloc, take_alloc, allocations);
    subscribe(events, EVENT_alloc_sized, take_alloc_sized, allocations);
    subscribe(events, EVENT_alloc_at, take_alloc_at, allocations);
    subscribe(events, EVENT_alloc_sample, take_alloc_sample, allocations);
    subscribe(events, EVENT_alloc_line, take_alloc_line, allocations);
}

void allocations_clear(struct allocations *allocations)
{
    tally_free(allocations->line_samples);
}
