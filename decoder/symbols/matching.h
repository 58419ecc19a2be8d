/* Whether a symbol file belongs to an image. Both sides spell what has to agree, and those same
 * words explain a mismatch. The caller frees them. */
#ifndef DECODER_SYMBOLS_MATCHING_H
#define DECODER_SYMBOLS_MATCHING_H

#include "decoder/symbols/symbol_file.h"

char *identity_wanted(const struct image_identity *image, enum file_kind kind);
char *identity_found(const struct symbol_file *file);

gboolean symbol_file_matches(const struct symbol_file *file, const struct image_identity *image);

/* The folder that a symbol store has for that kind of file, or null if the image names none. */
char *store_key(const struct image_identity *image, enum file_kind kind);

#endif
