/* Hands each event to the analyses that have subscribed to its code. */
#ifndef DECODER_MODEL_DISPATCHER_H
#define DECODER_MODEL_DISPATCHER_H

#include "decoder/model/event.h"

struct dispatcher;

typedef void event_handler(const struct event *event, gpointer data);

/* May pass the event, or a changed copy, on to NEXT. */
typedef void event_interceptor(const struct event *event, struct event_sink next, gpointer data);

struct dispatcher *dispatcher_new(void);
void dispatcher_free(struct dispatcher *dispatcher);

/* The handlers of one event are called in the order in which they subscribed. */
void subscribe(struct dispatcher *dispatcher, guint code, event_handler *handler, gpointer data);
void subscribe_to_flag(struct dispatcher *dispatcher, enum event_flag flag, event_handler *handler,
                       gpointer data);
void subscribe_to_all(struct dispatcher *dispatcher, event_handler *handler, gpointer data);

/* Those who subscribe to CODE from now on get only what INTERCEPTOR passes on. */
void intercept(struct dispatcher *dispatcher, guint code, event_interceptor *interceptor,
               gpointer data);

/* Returns a copy of DATA that lasts as long as the dispatcher, for use as a handler's data. */
gpointer dispatcher_keep_copy(struct dispatcher *dispatcher, gconstpointer data, gsize size);

/* What a reader sends its events to. */
struct event_sink dispatcher_sink(struct dispatcher *dispatcher);

#endif
