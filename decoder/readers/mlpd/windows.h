/* Puts the records of an MLPD file in the order of their times.
 *
 * Threads' buffers come in no order, but Mono's profiler flushes them all before a sync point. So
 * the buffers up to each are a window that can be merged alone. One more window is read ahead, for
 * its definitions. */
#ifndef DECODER_READERS_MLPD_WINDOWS_H
#define DECODER_READERS_MLPD_WINDOWS_H

#include "decoder/model/input.h"
#include "decoder/model/recording.h"
#include "decoder/readers/mlpd/facts.h"
#include "decoder/readers/mlpd/records.h"

struct record_sink {
    /* Gets the records in the order of the file, ahead of take(). Calls, returns and allocations
     * may be left out, except for a buffer's first record. */
    void (*preview)(const struct record *record, gpointer data);
    /* IS_DAMAGED says that some of the thread's records in this window are missing. */
    void (*begin_buffer)(guint64 thread, gboolean is_damaged, gpointer data);
    void (*take)(const struct record *record, guint64 thread, gpointer data);
    gboolean (*may_continue)(gpointer data); /* asked between buffers */
    gpointer data;
    struct trace_cache *traces;
    struct mlpd_facts *facts; /* counts buffers and records, unless it is null */
};

/* INPUT is past the file's header. What cannot be read becomes the recording's problems. */
void read_windows(struct input *input, guint version, struct recording *recording,
                  const struct record_sink *sink);

#endif
