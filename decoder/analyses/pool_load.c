#include "decoder/analyses/pool_load.h"

#include "decoder/model/order.h"

enum {
    STEP_LIMIT = 4096,
    FIRST_STEP_NS = 12500000, /* doubles into the 100 ms between two readings */
    STARVATION_LIMIT = 1000,

    /* One reading tells of a moment, and holds until the next. So a stretch needs two readings to
     * count, and a single one does not end it. */
    OVER_ONE_READING_NS = 150000000,
};

const char *const gauge_names[GAUGE_COUNT] = {[GAUGE_THREADS] = "threads",
                                              [GAUGE_BUSY] = "busy",
                                              [GAUGE_BLOCKED] = "blocked",
                                              [GAUGE_QUEUED] = "queued"};

static void raise_peak(struct pool_levels *peak, struct pool_levels levels)
{
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
        peak->of[gauge] = MAX(peak->of[gauge], levels.of[gauge]);
}

static void lengthen_steps(struct process_pool *pool)
{
    struct pool_levels *steps = (struct pool_levels *)(void *)pool->steps->data;
    for (guint i = 0; i < pool->steps->len; i++) {
        if (i % 2 == 0)
            steps[i / 2] = steps[i];
        else
            raise_peak(&steps[i / 2], steps[i]);
    }
    g_array_set_size(pool->steps, (pool->steps->len + 1) / 2);
    pool->step_ns *= 2;
}

static void add_to_steps(struct process_pool *pool, struct pool_levels levels, guint64 from_ns,
                         guint64 to_ns)
{
    while ((to_ns - 1 - pool->from_ns) / pool->step_ns >= STEP_LIMIT)
        lengthen_steps(pool);
    g_array_set_size(pool->steps, (guint)((to_ns - 1 - pool->from_ns) / pool->step_ns) + 1);
    for (guint64 i = (from_ns - pool->from_ns) / pool->step_ns; i < pool->steps->len; i++)
        raise_peak(&g_array_index(pool->steps, struct pool_levels, i), levels);
}

static int longer_first(gconstpointer a, gconstpointer b)
{
    const struct starvation *first = a;
    const struct starvation *second = b;
    return DESCENDING(first->end_ns - first->start_ns, second->end_ns - second->start_ns);
}

static void keep_longest(GArray *starvations)
{
    g_array_sort(starvations, longer_first);
    g_array_set_size(starvations, MIN(starvations->len, STARVATION_LIMIT));
}

static void close_starvation(struct pool_load *load)
{
    struct process_pool *pool = &load->current;
    guint64 length_ns = load->open.end_ns - load->open.start_ns;
    if (length_ns >= OVER_ONE_READING_NS) {
        pool->starvation_count++;
        pool->starved_ns += length_ns;
        raise_peak(&pool->starved_peak, load->open.peak);
        g_array_append_val(pool->starvations, load->open);
        if (pool->starvations->len == 2 * STARVATION_LIMIT)
            keep_longest(pool->starvations);
    }
    load->open = (struct starvation){0};
}

/* The size of the pool plays no part. Work that stays queued shows that no further thread may take
 * it, even where the pool has some that it holds back. */
static gboolean is_starved(struct pool_levels levels)
{
    return levels.of[GAUGE_QUEUED] > 0 && levels.of[GAUGE_BLOCKED] > levels.of[GAUGE_BUSY] / 2;
}

static void add_starvation(struct pool_load *load, guint64 from_ns, guint64 to_ns)
{
    if (load->open.end_ns == 0 || from_ns - load->open.end_ns >= OVER_ONE_READING_NS) {
        close_starvation(load);
        load->open.start_ns = from_ns;
    }
    load->open.end_ns = to_ns;
    raise_peak(&load->open.peak, load->levels);
}

/* Accounts for the levels of the last reading, which held until NOW_NS. */
static void hold_until(struct pool_load *load, guint64 now_ns)
{
    struct process_pool *pool = &load->current;
    now_ns = MAX(now_ns, load->since_ns);
    guint64 from_ns = MAX(load->since_ns, load->filter->from_ns);
    guint64 to_ns = MIN(recording_next_stop(pool->recording, "requests", load->since_ns, now_ns),
                        load->filter->to_ns);
    load->since_ns = now_ns;
    if (to_ns <= from_ns)
        return;
    if (pool->covered_ns == 0)
        pool->from_ns = from_ns;
    pool->to_ns = to_ns;
    pool->covered_ns += to_ns - from_ns;
    pool->working_ns += load->levels.of[GAUGE_BUSY] > 0 ? to_ns - from_ns : 0;
    raise_peak(&pool->peak, load->levels);
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++)
        pool->sums[gauge] += (double)load->levels.of[gauge] * (double)(to_ns - from_ns);
    add_to_steps(pool, load->levels, from_ns, to_ns);
    if (is_starved(load->levels))
        add_starvation(load, from_ns, to_ns);
}

static void take_reading(const struct event *event, gpointer data)
{
    struct pool_load *load = data;
    if (load->current.recording) {
        hold_until(load, event->time_ns);
    } else {
        load->current = (struct process_pool){
            .recording = event->recording,
            .steps = g_array_new(FALSE, TRUE, sizeof(struct pool_levels)),
            .step_ns = FIRST_STEP_NS,
            .starvations = g_array_new(FALSE, FALSE, sizeof(struct starvation))};
        load->since_ns = event->time_ns;
    }
    const guint64 given[GAUGE_COUNT] = {[GAUGE_THREADS] = event->as.thread_pool.threads,
                                        [GAUGE_BUSY] = event->as.thread_pool.busy,
                                        [GAUGE_BLOCKED] = event->as.thread_pool.blocked,
                                        [GAUGE_QUEUED] = event->as.thread_pool.queued};
    for (int gauge = 0; gauge < GAUGE_COUNT; gauge++) {
        gboolean is_told = given[gauge] != FIELD_ABSENT;
        load->current.tells[gauge] |= is_told;
        load->levels.of[gauge] = is_told ? (guint32)MIN(given[gauge], G_MAXUINT32) : 0;
    }
}

static void clear_pool(gpointer data)
{
    struct process_pool *pool = data;
    g_clear_pointer(&pool->steps, g_array_unref);
    g_clear_pointer(&pool->starvations, g_array_unref);
}

void pool_load_end_recording(struct pool_load *load, const struct recording *recording)
{
    if (!load->current.recording)
        return;
    hold_until(load, recording->duration_ns);
    close_starvation(load);
    keep_longest(load->current.starvations);
    if (load->current.covered_ns > 0)
        g_array_append_val(load->processes, load->current);
    else
        clear_pool(&load->current);
    load->current = (struct process_pool){0};
}

void pool_load_init(struct pool_load *load, struct dispatcher *events, const struct filter *filter)
{
    *load = (struct pool_load){.processes = g_array_new(FALSE, FALSE, sizeof(struct process_pool)),
                               .filter = filter};
    g_array_set_clear_func(load->processes, clear_pool);
    subscribe(events, EVENT_thread_pool, take_reading, load);
}

void pool_load_clear(struct pool_load *load)
{
    clear_pool(&load->current);
    g_array_unref(load->processes);
}
