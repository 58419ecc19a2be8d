/* What an MLPD file says of itself, beyond its events. */
#ifndef DECODER_READERS_MLPD_FACTS_H
#define DECODER_READERS_MLPD_FACTS_H

#include <glib.h>

struct record_sizes {
    guint64 count;
    guint64 bytes;
    guint64 smallest;
    guint64 largest;
};

struct mlpd_facts {
    guint major;
    guint minor;
    guint version;
    guint64 timer_ns;
    guint64 port;
    const char *arch; /* as Mono spells it */
    const char *system;
    guint64 buffers;
    struct record_sizes by_code[256];
};

#endif
