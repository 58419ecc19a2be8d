/* Looks up source lines for managed methods, and names for precompiled code, while a log is
 * read. */
#ifndef DECODER_SYMBOLS_MANAGED_H
#define DECODER_SYMBOLS_MANAGED_H

#include "decoder/model/recording.h"
#include "decoder/model/search_paths.h"

/* An image whose only symbol files are unusable gets a note in RECORDING. PATHS may be null. */
struct managed_symbols *managed_symbols_new(struct catalog *catalog, struct recording *recording,
                                            const struct search_paths *paths);
void managed_symbols_free(struct managed_symbols *symbols);

/* Returns the source line at IL_OFFSET in a method, or null if it is not known. IMAGE may be null.
 * The offset 0 gives the method's first line. */
const struct location *managed_symbols_location(struct managed_symbols *symbols,
                                                const struct image *image, guint64 token,
                                                guint64 il_offset);

/* Names the precompiled code at RVA. If no ReadyToRun map covers it, the name is IMAGE+0xRVA. */
struct frame managed_symbols_frame(struct managed_symbols *symbols, const struct image *image,
                                   guint64 rva);

#endif
