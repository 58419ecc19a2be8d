#include "decoder/outputs/json/pool_load.h"

static void add_starvations(JsonObject *object, const struct process_pool *pool, guint64 axis_ns,
                            guint limit)
{
    json_set_number(object, "starved_ns", pool->starved_ns);
    json_set_number(object, "starvation_count", pool->starvation_count);
    JsonArray *list = json_add_array(object, "starvations");
    for (guint i = 0; i < MIN(pool->starvations->len, limit); i++) {
        const struct starvation *stretch = &g_array_index(pool->starvations, struct starvation, i);
        JsonObject *row = json_append_object(list);
        json_set_number(row, "start_ns", axis_ns + stretch->start_ns);
        json_set_number(row, "duration_ns", stretch->end_ns - stretch->start_ns);
        json_set_number(row, "blocked", stretch->peak.of[GAUGE_BLOCKED]);
        json_set_number(row, "queued", stretch->peak.of[GAUGE_QUEUED]);
    }
}

static void add_gauge(JsonObject *object, const struct process_pool *pool, enum pool_gauge gauge)
{
    json_object_set_double_member(object, "mean", pool_mean(pool, gauge));
    json_set_number(object, "most", pool->peak.of[gauge]);
    JsonArray *steps = json_add_array(object, "steps");
    for (guint i = 0; i < pool->steps->len; i++)
        json_array_add_int_element(steps, pool_level_at(pool, i, gauge));
}

void json_describe_pool(JsonObject *object, const struct process_pool *pool, guint64 axis_ns,
                        guint limit)
{
    json_set_number(object, "pid", pool->recording->pid);
    json_set_number(object, "from_ns", axis_ns + pool->from_ns);
    json_set_number(object, "to_ns", axis_ns + pool->to_ns);
    json_set_number(object, "step_ns", pool->step_ns);
    for (enum pool_gauge gauge = 0; gauge < GAUGE_COUNT; gauge++)
        if (pool->tells[gauge])
            add_gauge(json_add_object(object, gauge_names[gauge]), pool, gauge);
    if (pool_tells_starvation(pool))
        add_starvations(object, pool, axis_ns, limit);
}

void json_add_pool_load(JsonObject *root, const struct profile *profile, guint limit)
{
    const GArray *pools = profile->pool_load.processes;
    JsonArray *list = json_add_array(root, "pool");
    for (guint i = 0; limit > 0 && i < pools->len; i++)
        json_describe_pool(json_append_object(list), &g_array_index(pools, struct process_pool, i),
                           0, limit);
}
