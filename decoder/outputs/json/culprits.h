/* The key `program` of the report: whose code the program is, and each topic by its methods. */
#ifndef DECODER_OUTPUTS_JSON_CULPRITS_H
#define DECODER_OUTPUTS_JSON_CULPRITS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"
#include "decoder/outputs/report_view.h"

void json_add_program(JsonObject *root, const struct profile *profile,
                      const struct report_view *view);

#endif
