/* A comparison of two runs, for programs. */
#ifndef DECODER_OUTPUTS_JSON_DIFF_H
#define DECODER_OUTPUTS_JSON_DIFF_H

#include "decoder/outputs/diff_report.h"
#include "decoder/outputs/json/json.h"

#include <stdio.h>

void print_json_diff(FILE *out, const struct diff_report *report);

/* Adds `requests`, from an array of struct route_change. */
void json_add_route_changes(JsonObject *root, const GArray *routes, guint limit);

#endif
