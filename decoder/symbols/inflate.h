/* Raw deflate streams, in which .NET packs embedded PDBs and the files of single-file programs. */
#ifndef DECODER_SYMBOLS_INFLATE_H
#define DECODER_SYMBOLS_INFLATE_H

#include "format/span.h"

#include <glib.h>

/* Whether SIZE is at most 512 MiB, and PACKED is long enough to hold that much. */
gboolean inflated_size_is_plausible(struct span packed, guint64 size);

/* Returns null unless PACKED inflates to exactly SIZE bytes, and that size is plausible. */
GBytes *inflate_exactly(struct span packed, guint64 size);

#endif
