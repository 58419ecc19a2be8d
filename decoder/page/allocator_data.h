/* The program's methods that allocated the classes of the page's heap shots. */
#ifndef DECODER_PAGE_ALLOCATOR_DATA_H
#define DECODER_PAGE_ALLOCATOR_DATA_H

#include "decoder/model/tally.h"
#include "decoder/outputs/json/json.h"

/* Adds an array of Allocators (see data.js), for each class in the set CLASSES that TALLY has. */
void add_allocators(JsonObject *parent, const char *key, const struct tally *tally,
                    GHashTable *classes, struct catalog *catalog);

#endif
