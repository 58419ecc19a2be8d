/* The findings, for `report --json` and the page. */
#ifndef DECODER_OUTPUTS_JSON_FINDINGS_H
#define DECODER_OUTPUTS_JSON_FINDINGS_H

#include "decoder/analyses/profile.h"
#include "decoder/outputs/json/json.h"

/* Adds `findings`. There are few, so any LIMIT but 0 gives all of them. */
void json_add_findings(JsonObject *root, const struct profile *profile, guint limit);

/* Adds `findings` as page/data.js describes them. They lack the commands, whose paths and filters
 * may be private. */
void json_add_findings_for_page(JsonObject *root, const struct profile *profile);

#endif
