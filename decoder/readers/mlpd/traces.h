/* The lists of frames in MLPD's records. They are most of a file and repeat all the time, so each
 * is decoded once, and found again by its bytes. */
#ifndef DECODER_READERS_MLPD_TRACES_H
#define DECODER_READERS_MLPD_TRACES_H

#include "decoder/model/event.h"
#include "decoder/readers/mlpd/cursor.h"

/* A list is valid until the next one is read. */
struct frame_list {
    guint count;
    guint64 *methods;
    /* The caller remembers here the allocation site that it last made of this list, and the vtable
     * of that site's class. SITE is null in a list that is new. */
    const struct site *site;
    guint64 site_vtable;
};

struct trace_cache *trace_cache_new(void);
void trace_cache_free(struct trace_cache *cache);

/* Makes every list lose its site, as the names behind the pointers may have changed. */
void trace_cache_forget_sites(struct trace_cache *cache);

struct frame_list *trace_cache_read(struct trace_cache *cache, struct cursor *cursor);

#endif
