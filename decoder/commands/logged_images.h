/* The managed images of one log, and where the precompiled ones were loaded. */
#ifndef DECODER_COMMANDS_LOGGED_IMAGES_H
#define DECODER_COMMANDS_LOGGED_IMAGES_H

#include "decoder/model/event.h"
#include "decoder/readers/log_groups.h"
#include "decoder/symbols/search.h"

struct mapping {
    const struct image *image;
    guint64 address;
    guint64 size;
};

struct logged_images {
    struct catalog *catalog;
    struct recording *recording;
    struct symbol_search *search;
    GPtrArray *images; /* they belong to the catalog */
    GArray *mappings;  /* of those with a PerfMap entry, without repeats */
    GHashTable *seen;  /* a key for each of those mappings */
};

/* On failure there is nothing to finish. */
gboolean logged_images_read(struct logged_images *log, const struct log_group *pieces,
                            const struct search_paths *paths, GError **error);

/* Warns of what the log lacks, frees LOG's parts, and returns the status that it calls for. */
int logged_images_finish(struct logged_images *log);

#endif
