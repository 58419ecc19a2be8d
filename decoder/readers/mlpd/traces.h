/* The lists of frames in MLPD's records. They are most of a file and repeat all the time, so each
 * is decoded once, and found again by its bytes. */
#ifndef DECODER_READERS_MLPD_TRACES_H
#define DECODER_READERS_MLPD_TRACES_H

#include "decoder/readers/mlpd/cursor.h"

/* Valid until the next is read. */
struct frame_list {
    guint count;
    guint64 *methods;
    /* These two are for the caller to keep. The first is null in a list that is new. */
    gconstpointer meaning;
    guint64 meant_for;
};

struct trace_cache *trace_cache_new(void);
void trace_cache_free(struct trace_cache *cache);
void trace_cache_forget_meanings(struct trace_cache *cache);

struct frame_list *trace_cache_read(struct trace_cache *cache, struct cursor *cursor);

#endif
