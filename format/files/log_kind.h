/* Tells a log from any other file, and a finished log from the rest, without reading it all. */
#ifndef FORMAT_FILES_LOG_KIND_H
#define FORMAT_FILES_LOG_KIND_H

#include "format/ending.h"

#include <stdbool.h>

enum log_kind {
    LOG_KIND_EMPTY,
    LOG_KIND_LOGPROF,
    LOG_KIND_MLPD,  /* Mono's format, with or without gzip */
    LOG_KIND_OTHER, /* also a file that cannot be read */
};

/* PATH is that of a regular file. */
enum log_kind log_kind_at(const char *path);

/* Fails unless the log at PATH ends with an end marker. */
bool log_read_ending(const char *path, struct ending *ending);

#endif
