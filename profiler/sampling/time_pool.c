#include "profiler/sampling/time_pool.h"

/* Within a band, threads should be equally likely to be hit at any age. On a busy machine most are
 * first hit just before the age of one tick, commonly 4 ms, so no band leads up to that from far.
 */
static const uint64_t band_starts[TIME_POOL_BANDS] = {0,       250000,  600000,  1300000,
                                                      2200000, 3400000, 5200000, GROWN_AGE_NS};

static int band_of(uint64_t age_ns)
{
    int band = TIME_POOL_BANDS - 1;
    while (age_ns < band_starts[band])
        band--;
    return band;
}

static uint64_t positive_part(int64_t ns)
{
    return ns > 0 ? (uint64_t)ns : 0;
}

/* Threads that add at the same moment may pass the limit a little, which does no harm. */
uint64_t time_pool_add(struct time_pool *pool, uint64_t age_ns, uint64_t ns)
{
    _Atomic int64_t *band = &pool->waiting_ns[band_of(age_ns)];
    uint64_t room_ns = positive_part(pool->band_limit_ns - *band);
    uint64_t added_ns = ns < room_ns ? ns : room_ns;
    *band += (int64_t)added_ns;
    return ns - added_ns;
}

uint64_t time_pool_add_span(struct time_pool *pool, uint64_t from_age_ns, uint64_t to_age_ns)
{
    uint64_t refused_ns = 0;
    while (to_age_ns > from_age_ns) {
        uint64_t start_ns = band_starts[band_of(to_age_ns - 1)];
        if (start_ns < from_age_ns)
            start_ns = from_age_ns;
        refused_ns += time_pool_add(pool, start_ns, to_age_ns - start_ns);
        to_age_ns = start_ns;
    }
    return refused_ns;
}

uint64_t time_pool_peek(const struct time_pool *pool, uint64_t age_ns)
{
    return positive_part(pool->waiting_ns[band_of(age_ns)]);
}

uint64_t time_pool_take(struct time_pool *pool, uint64_t age_ns, uint64_t least_ns)
{
    _Atomic int64_t *band = &pool->waiting_ns[band_of(age_ns)];
    int64_t waiting_ns = atomic_exchange(band, 0);
    uint64_t taken_ns = positive_part(waiting_ns) > least_ns ? (uint64_t)waiting_ns : least_ns;
    *band += waiting_ns - (int64_t)taken_ns;
    return taken_ns;
}

uint64_t time_pool_weigh(struct time_pool *pool, uint64_t previous_age_ns, uint64_t age_ns,
                         uint64_t gap_ns)
{
    uint64_t own_from_ns = band_starts[band_of(age_ns)];
    if (own_from_ns < previous_age_ns)
        own_from_ns = previous_age_ns;
    uint64_t refused_ns = time_pool_add_span(pool, previous_age_ns, own_from_ns);
    uint64_t least_ns = age_ns < GROWN_AGE_NS ? 0 : gap_ns / 2;
    return refused_ns + (age_ns - own_from_ns) + time_pool_take(pool, age_ns, least_ns);
}

int64_t time_pool_empty(struct time_pool *pool)
{
    int64_t ns = 0;
    for (int band = 0; band < TIME_POOL_BANDS; band++)
        ns += atomic_exchange(&pool->waiting_ns[band], 0);
    return ns;
}
