/* A ranked table of classes or methods, as JSON. */
#ifndef DECODER_OUTPUTS_JSON_TABLE_H
#define DECODER_OUTPUTS_JSON_TABLE_H

#include "decoder/analyses/ranking.h"
#include "decoder/outputs/json/json.h"

/* Appends an object for each of up to LIMIT rows. Of LAYOUT, only the subject, flags and metrics
 * are used, so it need not be in the table of topics. If the tally of TIERS is given, methods get
 * `tiers`. */
void json_append_table(JsonArray *list, const struct topic *layout, const struct tally *tally,
                       const struct tally *tiers, const struct catalog *catalog, guint limit);

/* Sets the keys that LAYOUT's metrics have in JSON. */
void json_set_metrics(JsonObject *object, const struct topic *layout, const struct row *row);

#endif
