#include "decoder/outputs/json/cpu_pressure.h"

#include "decoder/outputs/json/parts.h"

void json_add_cpu_pressure(JsonObject *root, const struct cpu_pressure *pressure)
{
    JsonArray *list = json_add_array(root, "cpu_pressure");
    for (guint i = 0; i < pressure->processes->len; i++) {
        const struct process_pressure *process =
            &g_array_index(pressure->processes, struct process_pressure, i);
        JsonObject *object = json_append_object(list);
        json_set_number(object, "pid", process->recording->pid);
        json_set_number(object, "elapsed_ns", process->elapsed_ns);
        if (process->cpu_count)
            json_set_number(object, "cpu_count", process->cpu_count);
        if (process->has_waits) {
            json_set_number(object, "cpu_ns", process->cpu_ns);
            json_set_number(object, "waited_ns", process->waited_ns);
        }
        if (process->quota_cpus > 0) {
            json_object_set_double_member(object, "quota_cpus", process->quota_cpus);
            json_set_number(object, "periods", process->periods);
            json_set_number(object, "throttled_periods", process->throttled_periods);
            json_set_number(object, "throttled_ns", process->throttled_ns);
        }
    }
}
