#include "profiler/session/housekeeper.h"

#include "profiler/base/helper_thread.h"
#include "profiler/events/awaits.h"
#include "profiler/events/operation_rows.h"
#include "profiler/options/settings.h"
#include "profiler/session/cpu_pressure.h"
#include "profiler/session/rotation.h"

static void run_housekeeper(void);

static struct {
    struct helper_thread thread;
    void (*on_wake)(void);
} housekeeper = {.thread = {.name = "logprof-keeper", .run = run_housekeeper}};

/* Returns when that is next due. */
static uint64_t review_operations_if_due(uint64_t due_ns)
{
    uint64_t now = clock_ns(CLOCK_MONOTONIC);
    if (now < due_ns)
        return due_ns;
    operations_write_lingering();
    awaits_review_rates();
    return now + AWAIT_REVIEW_INTERVAL_NS;
}

static void run_housekeeper(void)
{
    uint64_t review_ns = settings.features & (FEATURE_REQUESTS | FEATURE_AWAITS) ? 0 : NO_DEADLINE;
    for (;;) {
        housekeeper.on_wake();
        if (helper_thread_should_end(&housekeeper.thread))
            return;
        rotate_if_wanted();
        review_ns = review_operations_if_due(review_ns);
        uint64_t pressure_ns = cpu_pressure_write_if_due();
        helper_thread_wait(&housekeeper.thread, review_ns < pressure_ns ? review_ns : pressure_ns);
    }
}

bool housekeeper_start(void (*on_wake)(void))
{
    housekeeper.on_wake = on_wake;
    return helper_thread_start(&housekeeper.thread) == 0;
}

void housekeeper_stop(void)
{
    helper_thread_ask_to_end(&housekeeper.thread);
}

bool housekeeper_release(void)
{
    return helper_thread_join(&housekeeper.thread);
}

void housekeeper_wake(void)
{
    helper_thread_wake(&housekeeper.thread);
}
