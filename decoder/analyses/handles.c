#include "decoder/analyses/handles.h"

#include <string.h>

const char *const handle_type_names[HANDLE_TYPE_COUNT] = {"weak", "weak-tracking", "normal",
                                                          "pinned"};

struct handle {
    guint64 number;
    gint64 balance; /* creations minus frees */
    guint64 created_ns;
    enum handle_type type;
    struct cell creation;
};

void handles_clear(struct handles *handles)
{
    g_hash_table_unref(handles->by_number);
}

/* Every handle is made in the same few methods, which say nothing about it. */
static const struct stack *creator_of(const struct stack *stack)
{
    while (stack->method && stack->parent->method &&
           strstr(stack->method->name, "System.Runtime.InteropServices.GCHandle:"))
        stack = stack->parent;
    return stack;
}

static void take_handle(const struct event *event, gpointer data)
{
    struct handles *handles = data;
    gboolean is_new = event->code == EVENT_handle_new;
    guint64 number = is_new ? event->as.handle_new.handle : event->as.handle_free.handle;
    guint64 type = is_new ? event->as.handle_new.type : event->as.handle_free.type;
    if (type >= HANDLE_TYPE_COUNT)
        return;
    guint64 *counts = is_new ? handles->created : handles->freed;
    if (filter_wants_time(handles->filter, event->time_ns))
        counts[type]++;

    struct handle *handle = g_hash_table_lookup(handles->by_number, &number);
    if (!handle) {
        handle = g_new0(struct handle, 1);
        handle->number = number;
        g_hash_table_add(handles->by_number, handle);
    }
    handle->balance += is_new ? 1 : -1;
    if (is_new && event->time_ns >= handle->created_ns) {
        handle->created_ns = event->time_ns;
        handle->type = (enum handle_type)type;
        handle->creation = (struct cell){event->thread,
                                         creator_of(event->as.handle_new.stack),
                                         event->as.handle_new.class,
                                         NULL,
                                         {.of = {1}}};
    }
}

void handles_init(struct handles *handles, struct dispatcher *events, const struct filter *filter,
                  struct tally *const unfreed[HANDLE_TYPE_COUNT])
{
    *handles = (struct handles){
        .by_number = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
        .filter = filter};
    memcpy(handles->unfreed, unfreed, sizeof handles->unfreed);
    subscribe(events, EVENT_handle_new, take_handle, handles);
    subscribe(events, EVENT_handle_free, take_handle, handles);
}

void handles_end_recording(struct handles *handles)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, handles->by_number);
    for (gpointer key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const struct handle *handle = key;
        const struct cell *made = &handle->creation;
        if (handle->balance > 0 && filter_wants_time(handles->filter, handle->created_ns))
            amounts_add(
                tally_at(handles->unfreed[handle->type], made->thread, made->stack, made->class),
                &made->amounts);
    }
    g_hash_table_remove_all(handles->by_number);
}
