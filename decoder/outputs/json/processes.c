#include "decoder/outputs/json/processes.h"

void json_describe_process(JsonObject *object, const struct process *process)
{
    g_autofree char *program = recording_program(process->recording);
    json_object_set_string_member(object, "program", program ? program : "");
    if (process->start_ns == START_UNKNOWN)
        json_object_set_null_member(object, "start_offset_ns");
    else
        json_set_number(object, "start_offset_ns", process->start_ns);
    json_set_number(object, "cpu_ns", process->cpu_ns);
    json_set_number(object, "unsampled_ns", process->unsampled_ns);
}
