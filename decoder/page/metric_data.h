/* The table of topics as the page reads it. */
#ifndef DECODER_PAGE_METRIC_DATA_H
#define DECODER_PAGE_METRIC_DATA_H

#include "decoder/analyses/filter.h"
#include "decoder/outputs/json/json.h"

/* Adds `metrics`, with all that --kind can name; see data.js. */
void add_metric_data(JsonObject *root, enum grouping grouping);

#endif
