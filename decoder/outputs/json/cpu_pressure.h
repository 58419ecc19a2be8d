/* Each process's waits for a CPU and its throttling, in a report's JSON. */
#ifndef DECODER_OUTPUTS_JSON_CPU_PRESSURE_H
#define DECODER_OUTPUTS_JSON_CPU_PRESSURE_H

#include "decoder/analyses/cpu_pressure.h"

#include <json-glib/json-glib.h>

void json_add_cpu_pressure(JsonObject *root, const struct cpu_pressure *pressure);

#endif
