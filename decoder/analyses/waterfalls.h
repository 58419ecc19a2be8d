/* Gathers the steps of each request. Streams have no order among each other, so a request is held
 * back until a second more of the log has been read. What is held is bounded. */
#ifndef DECODER_ANALYSES_WATERFALLS_H
#define DECODER_ANALYSES_WATERFALLS_H

#include "decoder/analyses/interval.h"
#include "decoder/analyses/request.h"
#include "decoder/model/dispatcher.h"

/* SAMPLES has the request's steps of the kind STEP_CPU, and may be null. Both are valid during the
 * call. */
typedef void waterfall_handler(const struct request *request, const GArray *samples, gpointer data);

/* Subscribes to spans and CPU samples. */
struct waterfalls *waterfalls_new(struct dispatcher *events, waterfall_handler *handler,
                                  gpointer data);
void waterfalls_free(struct waterfalls *waterfalls);

/* Does nothing if OPERATION is 0. */
void waterfalls_add_step(struct waterfalls *waterfalls, guint64 operation,
                         struct request_step step);

/* For an interval_sink that is given the waits. */
void waterfalls_take_wait(const struct interval *wait, gpointer waterfalls);

/* The handler is given the request later. If it IS_WANTED not, its steps are just dropped. */
void waterfalls_end_request(struct waterfalls *waterfalls, const struct request *request,
                            gboolean is_wanted);

/* Hands over the requests that are still held. */
void waterfalls_end_recording(struct waterfalls *waterfalls);

#endif
