/* Decides whether a symbol file belongs to an image. The identity of each side is written as text,
 * such as "GUID ... age 2", and the texts are compared. They also explain a mismatch to the
 * user. */
#ifndef DECODER_SYMBOLS_MATCHING_H
#define DECODER_SYMBOLS_MATCHING_H

#include "decoder/symbols/symbol_file.h"

/* Returns the identity that IMAGE expects of a file of that KIND. The caller frees it. */
char *describe_wanted_identity(const struct image_identity *image, enum file_kind kind);

/* Returns the identity that FILE has. The caller frees it. */
char *describe_found_identity(const struct symbol_file *file);

gboolean symbol_file_matches(const struct symbol_file *file, const struct image_identity *image);

/* Returns the name of the folder in which a symbol store keeps that kind of file for IMAGE, or null
 * if the image refers to none. The caller frees it. */
char *symbol_store_key(const struct image_identity *image, enum file_kind kind);

#endif
