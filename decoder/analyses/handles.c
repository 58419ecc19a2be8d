#include "decoder/analyses/handles.h"

#include <string.h>

const char *const handle_type_names[HANDLE_TYPE_COUNT] = {"weak", "weak-tracking", "normal",
                                                          "pinned"};

struct handle {
    guint64 number;
    gint64 balance;
    guint64 created_ns;
    enum handle_type type;
    struct cell creation;
};

void handles_init(struct handles *handles)
{
    *handles = (struct handles){
        .by_number = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL)};
}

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

void handles_take(struct handles *handles, const struct event *event, const struct filter *filter)
{
    gboolean is_new = event->code == EVENT_handle_new;
    guint64 number = is_new ? event->as.handle_new.handle : event->as.handle_free.handle;
    guint64 type = is_new ? event->as.handle_new.type : event->as.handle_free.type;
    if (type >= HANDLE_TYPE_COUNT)
        return;
    (is_new ? handles->created : handles->freed)[type] +=
        (guint)filter_wants_time(filter, event->time_ns);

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
                                         {{1}}};
    }
}

void handles_settle(struct handles *handles, struct tally *const by_type[HANDLE_TYPE_COUNT],
                    const struct filter *filter)
{
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, handles->by_number);
    for (gpointer key; g_hash_table_iter_next(&iterator, &key, NULL);) {
        const struct handle *handle = key;
        const struct cell *made = &handle->creation;
        if (handle->balance > 0 && filter_wants_time(filter, handle->created_ns))
            amounts_add(tally_at(by_type[handle->type], made->thread, made->stack, made->class),
                        &made->amounts);
    }
    g_hash_table_remove_all(handles->by_number);
}
