/* Reads a source file, if it is the one that was compiled. */
#ifndef DECODER_SYMBOLS_SOURCE_TEXT_H
#define DECODER_SYMBOLS_SOURCE_TEXT_H

#include "format/pe/source_checksum.h"

#include <glib.h>

/* Of several places for one file, the one with the highest state has the most to tell. */
enum source_state {
    SOURCE_NO_CHECKSUM,
    SOURCE_MISSING,
    SOURCE_NOT_SOURCE, /* by its name, or that of the file to which it links */
    SOURCE_UNREADABLE, /* it is not a regular file, or is too large, or may not be read */
    SOURCE_DIFFERS,
    SOURCE_MATCHES,
    SOURCE_SEVERAL_BUILDS, /* the logs are of builds between which the file changed */
    SOURCE_STATE_COUNT
};

/* For SOURCE_MATCHES, sets LINES to the file's lines in UTF-8, which the caller frees. A file also
 * matches if a checkout has changed no more than its line endings or its byte order mark. */
enum source_state read_source_text(const char *path, struct source_checksum checksum,
                                   GPtrArray **lines);

#endif
