#include "decoder/outputs/json/thread_pools.h"

#include "decoder/analyses/thread_times.h"

void json_add_thread_pools(JsonObject *root, const struct profile *profile, guint limit)
{
    JsonArray *list = json_add_array(root, "thread_pools");
    g_autoptr(GArray) pools = rank_pools_by_cpu(profile);
    for (guint i = 0; i < MIN(pools->len, limit); i++) {
        const struct pool_time *pool = &g_array_index(pools, struct pool_time, i);
        g_autofree char *program = recording_program(pool->recording);
        JsonObject *object = json_append_object(list);
        json_object_set_string_member(object, "name", pool->name);
        json_object_set_string_member(object, "program", program ? program : "");
        json_set_number(object, "threads", pool->size);
        json_set_number(object, "cpu_ns", pool->cpu_ns);
        json_set_number(object, "unsampled_ns", pool->unsampled_ns);
        json_set_number(object, "wall_ns", pool->wall_ns);
    }
}
