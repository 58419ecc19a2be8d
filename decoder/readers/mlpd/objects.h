/* The site of the object at each address, which is all that MLPD tells of its class outside a heap
 * shot. Objects are allocated side by side, so they are kept in pages. */
#ifndef DECODER_READERS_MLPD_OBJECTS_H
#define DECODER_READERS_MLPD_OBJECTS_H

#include "decoder/model/event.h"

struct object_sites {
    guint smallest_object; /* in bytes */
    GHashTable *pages;
    guint64 recent_number;
    const struct site **recent_page;
};

struct object_sites object_sites_new(guint pointer_size);
void object_sites_clear(struct object_sites *objects);

const struct site *object_site(struct object_sites *objects, guint64 address); /* or null */
void object_set_site(struct object_sites *objects, guint64 address, const struct site *site);

#endif
