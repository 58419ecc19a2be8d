/* Raw deflate streams, in which .NET packs embedded PDBs and the files of single-file programs. */
#ifndef FORMAT_PE_INFLATE_H
#define FORMAT_PE_INFLATE_H

#include "format/span.h"

/* Whether SIZE is at most 512 MiB, and PACKED is long enough to hold that much. */
bool inflated_size_is_plausible(struct span packed, uint64_t size);

/* Returns null unless PACKED inflates to exactly SIZE bytes, and that size is plausible. The caller
 * frees the result. */
uint8_t *inflate_exactly(struct span packed, uint64_t size);

#endif
