/* What the report and the page tell of each process, beside what its own log states. */
#ifndef DECODER_OUTPUTS_JSON_PROCESSES_H
#define DECODER_OUTPUTS_JSON_PROCESSES_H

#include "decoder/analyses/processes.h"
#include "decoder/outputs/json/json.h"

/* Adds its program, its start and its CPU time to OBJECT. */
void json_describe_process(JsonObject *object, const struct process *process);

#endif
