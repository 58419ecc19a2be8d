/* Requests and their spans, as the async slices of a trace. */
#ifndef DECODER_OUTPUTS_EXPORT_CHROME_REQUESTS_H
#define DECODER_OUTPUTS_EXPORT_CHROME_REQUESTS_H

#include "decoder/analyses/filter.h"
#include "decoder/analyses/request.h"
#include "decoder/outputs/export/trace_events.h"

/* Slices are cut at the ends of the filter's time. Peers are private, and are left out unless
 * WITH_PEERS. */
struct request_writer *request_writer_new(struct trace *trace, const struct filter *filter,
                                          gboolean with_peers);
void request_writer_free(struct request_writer *writer);

/* The requests of a process must come in the order of their starts, and have only spans as their
 * steps. AXIS_NS is where the process starts in the trace. */
void put_request(struct request_writer *writer, const struct request *request, guint64 pid,
                 guint64 axis_ns);

#endif
