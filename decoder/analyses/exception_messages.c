#include "decoder/analyses/exception_messages.h"

#include "decoder/model/order.h"

enum {
    MESSAGE_LIMIT = 20000
};

static guint hash_message(gconstpointer key)
{
    const struct exception_message *message = key;
    return g_str_hash(message->text) ^ hash_pointers(message->class, message->thread, NULL);
}

static gboolean are_same_message(gconstpointer a, gconstpointer b)
{
    const struct exception_message *first = a;
    const struct exception_message *second = b;
    return first->class == second->class && first->thread == second->thread &&
           g_str_equal(first->text, second->text);
}

static void free_message(gpointer data)
{
    struct exception_message *message = data;
    g_free(message->text);
    g_free(message);
}

DEFINE_POINTER_ORDER(commoner_first, exception_message, count, DESCENDING)

static void drop_rarer_half(struct exception_messages *messages)
{
    GPtrArray *list = messages->list;
    g_ptr_array_sort(list, commoner_first);
    for (guint i = MESSAGE_LIMIT / 2; i < list->len; i++)
        g_hash_table_remove(messages->set, g_ptr_array_index(list, i));
    g_ptr_array_set_size(list, MESSAGE_LIMIT / 2);
    messages->has_dropped = TRUE;
}

static void count_message(struct exception_messages *messages, struct exception_message more)
{
    struct exception_message *known = g_hash_table_lookup(messages->set, &more);
    if (known) {
        known->count += more.count;
        return;
    }
    if (messages->list->len == MESSAGE_LIMIT)
        drop_rarer_half(messages);
    more.text = g_strdup(more.text);
    struct exception_message *added = g_memdup2(&more, sizeof more);
    g_ptr_array_add(messages->list, added);
    g_hash_table_add(messages->set, added);
}

static void take_throw(const struct event *event, gpointer data)
{
    struct exception_messages *messages = data;
    const struct filter *filter = messages->filter;
    const char *text = event->as.throw.message;
    if (!text || !*text || !filter_wants_time(filter, event->time_ns) ||
        !stack_filter_wants(messages->stack_filter, event->as.throw.stack, event->as.throw.class))
        return;
    g_autofree char *valid = g_utf8_make_valid(text, -1);
    const struct thread *thread = filter->thread || filter->tid ? event->thread : NULL;
    count_message(messages, (struct exception_message){event->as.throw.class, thread, valid, 1});
}

void exception_messages_init(struct exception_messages *messages, struct dispatcher *events,
                             const struct filter *filter)
{
    *messages = (struct exception_messages){.list = g_ptr_array_new_with_free_func(free_message),
                                            .set = g_hash_table_new(hash_message, are_same_message),
                                            .filter = filter,
                                            .stack_filter = stack_filter_new(filter)};
    subscribe(events, EVENT_throw, take_throw, messages);
}

void exception_messages_clear(struct exception_messages *messages)
{
    stack_filter_free(messages->stack_filter);
    g_hash_table_unref(messages->set);
    g_ptr_array_unref(messages->list);
}

void exception_messages_finish(struct exception_messages *messages)
{
    g_autoptr(GPtrArray) by_thread = messages->list;
    messages->list = g_ptr_array_new_with_free_func(free_message);
    g_hash_table_remove_all(messages->set);
    for (guint i = 0; i < by_thread->len; i++) {
        struct exception_message message =
            *(const struct exception_message *)g_ptr_array_index(by_thread, i);
        const struct thread *thread = g_steal_pointer(&message.thread);
        if (!thread || filter_wants_thread(messages->filter, thread))
            count_message(messages, message);
    }
    g_ptr_array_sort(messages->list, commoner_first);
}

GPtrArray *exception_messages_by_class(const struct exception_messages *messages)
{
    GPtrArray *classes = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) lists = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < messages->list->len; i++) {
        struct exception_message *message = g_ptr_array_index(messages->list, i);
        GPtrArray *list = g_hash_table_lookup(lists, message->class);
        if (!list) {
            list = g_ptr_array_new();
            g_ptr_array_add(classes, list);
            g_hash_table_insert(lists, (gpointer)message->class, list);
        }
        g_ptr_array_add(list, message);
    }
    return classes;
}
