/* ReadyToRun PerfMaps (.ni.r2rmap), which name an image's precompiled code. */
#ifndef DECODER_SYMBOLS_R2R_MAP_H
#define DECODER_SYMBOLS_R2R_MAP_H

#include "format/pe/identity.h"

#include <glib.h>

/* One range of a method's code. A method that is split into hot and cold code has several. */
struct r2r_method {
    guint32 rva;
    guint32 size;
    const char *name; /* valid UTF-8 */
};

struct r2r_map {
    char signature[SIGNATURE_TEXT_SIZE];
    guint32 version;
    guint32 os;
    guint32 architecture;
    guint32 abi;
    GArray *methods; /* by rising RVA */
    char *text;      /* the file's contents, which the names point into */
};

gboolean r2r_map_recognize(struct span bytes);

/* MAP must be zeroed beforehand, and needs r2r_map_clear() even if this fails. */
gboolean r2r_map_open(struct r2r_map *map, struct span bytes, GError **error);
void r2r_map_clear(struct r2r_map *map);

/* Returns the method whose code contains RVA, or null. */
const struct r2r_method *r2r_map_find(const struct r2r_map *map, guint64 rva);

const char *r2r_map_os(const struct r2r_map *map);
const char *r2r_map_architecture(const struct r2r_map *map);
const char *r2r_map_abi(const struct r2r_map *map);

#endif
