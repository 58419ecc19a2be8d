/* The images and domains that the runtime loaded and unloaded. */
#ifndef DECODER_ANALYSES_LOADER_H
#define DECODER_ANALYSES_LOADER_H

#include "decoder/model/dispatcher.h"

struct domain {
    guint64 number;
    const char *name;
    guint64 load_ns;
    guint64 unload_ns; /* G_MAXUINT64 if it stayed */
};

struct loaded_image {
    const struct image *image;
    guint64 loads;
    guint64 unloads;
};

struct loader {
    GPtrArray *domains; /* struct domain */
    GPtrArray *images;  /* struct loaded_image */

    struct catalog *catalog;
    GHashTable *live_domains; /* by number */
    GHashTable *images_by_identity;
};

void loader_init(struct loader *loader, struct dispatcher *events, struct catalog *catalog);
void loader_clear(struct loader *loader);

/* The next log numbers its domains anew. */
void loader_end_recording(struct loader *loader);

#endif
