/* The page's data on threads, and on the pools and processes that can be chosen as one. */
#ifndef DECODER_PAGE_THREAD_DATA_H
#define DECODER_PAGE_THREAD_DATA_H

#include "decoder/analyses/processes.h"
#include "decoder/outputs/json/json.h"

void add_thread_data(JsonObject *run, const struct profile *profile,
                     const struct processes *processes);

#endif
