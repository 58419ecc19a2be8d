/* The pool through which short threads share their time. */
#include "profiler/sampling/time_pool.h"

#include <glib.h>

#define MS UINT64_C(1000000)
#define GAP_NS (10 * MS)

static void test_time_waits_for_its_age(void)
{
    struct time_pool pool = {.band_limit_ns = 100 * MS};
    g_assert_cmpuint(time_pool_add_span(&pool, 0, MS / 10), ==, 0);
    g_assert_cmpuint(time_pool_weigh(&pool, 6 * MS, 7 * MS, GAP_NS), ==, MS);
    g_assert_cmpuint(time_pool_weigh(&pool, 0, MS / 5, GAP_NS), ==, MS / 5 + MS / 10);
    g_assert_cmpint(time_pool_empty(&pool), ==, 0);
}

static void test_full_band_refuses(void)
{
    struct time_pool pool = {.band_limit_ns = 5 * MS};
    g_assert_cmpuint(time_pool_add(&pool, 0, 3 * MS), ==, 0);
    g_assert_cmpuint(time_pool_add(&pool, 0, 3 * MS), ==, MS);
    g_assert_cmpuint(time_pool_peek(&pool, 0), ==, 5 * MS);
}

static void test_advance_is_repaid(void)
{
    struct time_pool pool = {.band_limit_ns = 100 * MS};
    g_assert_cmpuint(time_pool_weigh(&pool, 20 * MS, 21 * MS, GAP_NS), ==, MS + GAP_NS / 2);
    g_assert_cmpuint(time_pool_peek(&pool, 21 * MS), ==, 0);
    time_pool_add_span(&pool, 21 * MS, 28 * MS);
    g_assert_cmpuint(time_pool_peek(&pool, 21 * MS), ==, 2 * MS);
}

/* Threads of 1, 3 and 20 ms come in a random order. As on a busy machine, a sample is ten times
 * less likely to hit one in its first 4 ms than later. */
static void test_shares_with_unfair_ticks(void)
{
    enum {
        KINDS = 3,
        STEP_NS = 50000
    };
    static const uint64_t lengths[KINDS] = {MS, 3 * MS, 20 * MS};
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    struct time_pool pool = {.band_limit_ns = 1000 * MS};
    uint64_t used[KINDS] = {0};
    uint64_t given[KINDS] = {0};
    uint64_t unsampled = 0;
    for (int thread = 0; thread < 100000; thread++) {
        int draw = g_rand_int_range(random, 0, 83);
        int kind = draw < 60 ? 0 : draw < 80 ? 1 : 2;
        uint64_t sampled = 0;
        for (uint64_t age = STEP_NS / 2; age < lengths[kind]; age += STEP_NS) {
            if (g_rand_int_range(random, 0, age < 4 * MS ? 400 : 40) != 0)
                continue;
            given[kind] += sampled < GROWN_AGE_NS ? time_pool_weigh(&pool, sampled, age, 2 * MS)
                                                  : age - sampled;
            sampled = age;
        }
        unsampled += time_pool_add_span(&pool, sampled, lengths[kind]);
        used[kind] += lengths[kind];
    }
    for (int kind = 0; kind < KINDS; kind++)
        g_assert_cmpfloat_with_epsilon((double)given[kind] / (double)used[kind], 1, 0.05);
    g_assert_cmpuint(given[0] + given[1] + given[2] + unsampled + (uint64_t)time_pool_empty(&pool),
                     ==, used[0] + used[1] + used[2]);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/time-pool/time-waits-for-its-age", test_time_waits_for_its_age);
    g_test_add_func("/time-pool/full-band-refuses", test_full_band_refuses);
    g_test_add_func("/time-pool/advance-is-repaid", test_advance_is_repaid);
    g_test_add_func("/time-pool/shares-with-unfair-ticks", test_shares_with_unfair_ticks);
    return g_test_run();
}
