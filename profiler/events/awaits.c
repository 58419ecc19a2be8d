#include "profiler/events/awaits.h"

#include "profiler/core/operation_mark.h"
#include "profiler/events/operations.h"
#include "profiler/options/settings.h"
#include "profiler/unwind/unwind.h"

/* Each route has its own rate, so that a busy one does not crowd out the rest. The routes that had
 * awaits in the last interval share the budget. */
enum {
    BUDGET = 250, /* of awaits in an interval */
    LEAST_SHARE = 8,
    HALVING_LIMIT = 15,
    WHOLE_OPERATION_LIMIT = 1000, /* an operation's later awaits are drawn one by one */
};

/* The epoch lock guards these. */
static struct {
    struct await_rate outside; /* of the awaits that belong to no operation */
    uint32_t busy_rates;
    uint64_t last_id;
} awaits;

static uint32_t draw(struct thread *thread, const struct await_rate *rate)
{
    uint32_t weight = UINT32_C(1) << atomic_load_explicit(&rate->halvings, memory_order_relaxed);
    uint64_t random = id_map_hash(id_pair(thread->id, ++thread->operation.random));
    return (id_map_hash(random ^ random >> 32) >> 32) % weight == 0 ? weight : 0;
}

uint32_t await_draw_weight(void)
{
    struct thread *thread = thread_state;
    if (!is_recording(FEATURE_AWAITS) || !thread->id || !is_tracking())
        return 0;
    struct operation *operation = operation_table_lock(operation_current());
    if (!operation)
        return draw(thread, &awaits.outside);
    const struct await_rate *rate = &operation->route->await_rate;
    if (!operation->has_drawn_for_awaits)
        operation->await_weight = draw(thread, rate);
    operation->has_drawn_for_awaits = true;
    uint32_t weight = operation->await_weight;
    if (weight && operation->await_count < WHOLE_OPERATION_LIMIT)
        operation->await_count++;
    else if (weight)
        weight *= draw(thread, rate);
    operation_table_unlock(operation);
    return weight;
}

static uint32_t share_of_budget(void)
{
    uint32_t share = BUDGET / (awaits.busy_rates ? awaits.busy_rates : 1);
    return share > LEAST_SHARE ? share : LEAST_SHARE;
}

/* The rate halves each time that another share has been taken within the interval. */
static void count_taken(struct await_rate *rate)
{
    if (++rate->taken % share_of_budget() == 0 && rate->halvings < HALVING_LIMIT)
        rate->halvings++;
}

/* Needs the lock of the epoch in which the ids of ROW hold, and gives it up. */
static uint64_t write_begin(struct await_begin_row row, const struct class_info *route)
{
    count_taken(route ? &((struct operation_name *)route)->await_rate : &awaits.outside);
    row.await = ++awaits.last_id;
    bool is_written = stream_put_await_begin(epoch_shared_stream(), clock_ticks(), row);
    epoch_unlock_after(is_written);
    return is_written ? row.await : 0;
}

uint64_t record_await_begin(const struct runtime *runtime, const struct arch_frame *caller,
                            const struct operation_name *awaited, uint32_t weight)
{
    for (struct thread *thread = thread_ready(); thread; thread = thread_retry(thread)) {
        struct operation_mark mark = shared_mark_read(&thread->operation.mark);
        struct await_begin_row row = {.thread = thread->id,
                                      .class = name_id(thread, &awaited->class),
                                      .stack =
                                          unwind_stack(thread, runtime, caller, STACK_OF_LINES),
                                      .weight = weight,
                                      .operation = mark.operation,
                                      .route = name_id(thread, mark.route),
                                      .trace = mark.trace,
                                      .resumed = mark.resumed};
        if (row.class && row.stack && epoch_lock_own(thread->epoch))
            return write_begin(row, mark.route);
    }
    return 0;
}

void record_await_end(uint64_t await)
{
    SHARED_WRITE(clock_ticks(), await_end, .await = await);
}

void await_skip(void)
{
    if (!epoch_lock())
        return;
    count_taken(&awaits.outside);
    epoch_unlock();
}

/* A rate doubles if that would still have kept it within its share. */
static void review(struct await_rate *rate, uint32_t *busy_rates)
{
    uint32_t steps = rate->taken == 0 ? 2 : rate->taken < share_of_budget() / 3;
    rate->halvings = rate->halvings > steps ? rate->halvings - steps : 0;
    *busy_rates += rate->taken > 0;
    rate->taken = 0;
}

static void review_route(struct operation_name *route, void *busy_rates)
{
    review(&route->await_rate, busy_rates);
}

void awaits_review_rates(void)
{
    uint32_t busy_rates = 0;
    if (!is_recording(FEATURE_AWAITS) || !epoch_lock())
        return;
    review(&awaits.outside, &busy_rates);
    operation_names_each(review_route, &busy_rates);
    awaits.busy_rates = busy_rates;
    epoch_unlock();
}
