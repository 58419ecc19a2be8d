/* Tells a log from any other file before that is replaced. */
#ifndef FORMAT_LOG_KIND_H
#define FORMAT_LOG_KIND_H

enum log_kind {
    LOG_KIND_EMPTY,
    LOG_KIND_LOGPROF,
    LOG_KIND_MLPD,  /* Mono's format, with or without gzip */
    LOG_KIND_OTHER, /* also a file that cannot be read */
};

/* PATH is that of a regular file. */
enum log_kind log_kind_at(const char *path);

#endif
