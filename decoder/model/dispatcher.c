#include "decoder/model/dispatcher.h"

/* Each code has exactly one sink, so that the usual event costs one jump. A second subscriber turns
 * that sink into a pair. */
struct dispatcher {
    struct event_sink by_code[EVENT_CODE_LIMIT];
    struct event_sink *joined[EVENT_CODE_LIMIT]; /* where the next subscriber goes */
    GPtrArray *copies;
};

struct sink_pair {
    struct event_sink earlier;
    struct event_sink later;
};

struct interception {
    event_interceptor *interceptor;
    gpointer data;
    struct event_sink next;
};

static void ignore_event(const struct event *event G_GNUC_UNUSED, gpointer data G_GNUC_UNUSED)
{
}

static void send_to_pair(const struct event *event, gpointer data)
{
    const struct sink_pair *pair = data;
    pair->earlier.take(event, pair->earlier.data);
    pair->later.take(event, pair->later.data);
}

struct dispatcher *dispatcher_new(void)
{
    struct dispatcher *dispatcher = g_new(struct dispatcher, 1);
    for (guint code = 0; code < EVENT_CODE_LIMIT; code++) {
        dispatcher->by_code[code] = (struct event_sink){ignore_event, NULL};
        dispatcher->joined[code] = &dispatcher->by_code[code];
    }
    dispatcher->copies = g_ptr_array_new_with_free_func(g_free);
    return dispatcher;
}

void dispatcher_free(struct dispatcher *dispatcher)
{
    g_ptr_array_unref(dispatcher->copies);
    g_free(dispatcher);
}

gpointer dispatcher_keep_copy(struct dispatcher *dispatcher, gconstpointer data, gsize size)
{
    gpointer copy = g_memdup2(data, size);
    g_ptr_array_add(dispatcher->copies, copy);
    return copy;
}

void subscribe(struct dispatcher *dispatcher, guint code, event_handler *handler, gpointer data)
{
    struct event_sink sink = {handler, data};
    if (dispatcher->joined[code]->take != ignore_event) {
        struct sink_pair pair = {*dispatcher->joined[code], sink};
        sink =
            (struct event_sink){send_to_pair, dispatcher_keep_copy(dispatcher, &pair, sizeof pair)};
    }
    *dispatcher->joined[code] = sink;
}

static void send_to_interceptor(const struct event *event, gpointer data)
{
    const struct interception *interception = data;
    interception->interceptor(event, interception->next, interception->data);
}

void intercept(struct dispatcher *dispatcher, guint code, event_interceptor *interceptor,
               gpointer data)
{
    struct interception *interception = dispatcher_keep_copy(
        dispatcher, &(struct interception){interceptor, data, {ignore_event, NULL}},
        sizeof *interception);
    subscribe(dispatcher, code, send_to_interceptor, interception);
    dispatcher->joined[code] = &interception->next;
}

void subscribe_to_flag(struct dispatcher *dispatcher, enum event_flag flag, event_handler *handler,
                       gpointer data)
{
    for (guint code = 0; code < EVENT_CODE_LIMIT; code++)
        if (event_has_flag(code, flag))
            subscribe(dispatcher, code, handler, data);
}

void subscribe_to_all(struct dispatcher *dispatcher, event_handler *handler, gpointer data)
{
    for (guint code = 0; code < EVENT_CODE_LIMIT; code++)
        subscribe(dispatcher, code, handler, data);
}

static void dispatch(const struct event *event, gpointer data)
{
    const struct event_sink *sink = &((const struct dispatcher *)data)->by_code[event->code];
    sink->take(event, sink->data);
}

struct event_sink dispatcher_sink(struct dispatcher *dispatcher)
{
    return (struct event_sink){dispatch, dispatcher};
}
