/* Lines for managed methods, and names for precompiled code, as a log is read. */
#ifndef DECODER_SYMBOLS_MANAGED_H
#define DECODER_SYMBOLS_MANAGED_H

#include "decoder/model/recording.h"
#include "decoder/model/search_paths.h"

/* An image whose only symbol files are unusable gets a note in RECORDING. PATHS may be null. */
struct managed_symbols *managed_symbols_new(struct catalog *catalog, struct recording *recording,
                                            const struct search_paths *paths);
void managed_symbols_free(struct managed_symbols *symbols);

/* Null if unknown. IMAGE may be null. The IL offset 0 gives the method's first line. */
const struct location *managed_symbols_location(struct managed_symbols *symbols,
                                                const struct image *image, guint64 token,
                                                guint64 il_offset);

/* Without a map that covers it, the name is IMAGE+0xRVA. */
struct frame managed_symbols_frame(struct managed_symbols *symbols, const struct image *image,
                                   guint64 rva);

#endif
