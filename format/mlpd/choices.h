/* What the MLPD encoder's caller decides. */
#ifndef FORMAT_MLPD_CHOICES_H
#define FORMAT_MLPD_CHOICES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* What goes into the file's header. */
struct mlpd_header_fields {
    const char *description;
    const char *arch;
    uint64_t pid;
    uint16_t port;
    uint64_t start_unix_ns;
    uint64_t origin_ns; /* the same moment on the events' clock */
    bool gzip;
};

/* Where the encoded bytes go. */
struct mlpd_output {
    void (*write)(const uint8_t *bytes, size_t size, void *data);
    void *data;
};

struct mlpd_limits {
    uint64_t sample_ns; /* MLPD's samples have no weights, so one is written for each such time */
    uint32_t frames;    /* a truncated stack with fewer frames gets a frame that says so */
};

#endif
