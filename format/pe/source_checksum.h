/* The checksum that a compiler took of a source file's bytes. */
#ifndef FORMAT_PE_SOURCE_CHECKSUM_H
#define FORMAT_PE_SOURCE_CHECKSUM_H

#include "format/span.h"

enum checksum_algorithm {
    CHECKSUM_NONE, /* there is none, or it is of an unknown kind */
    CHECKSUM_MD5,
    CHECKSUM_SHA1,
    CHECKSUM_SHA256,
};

struct source_checksum {
    enum checksum_algorithm algorithm;
    struct span digest; /* points into the symbol file */
};

#endif
