#include "decoder/page/lock_data.h"

#include "decoder/findings/phrases.h"
#include "decoder/outputs/holder_text.h"
#include "decoder/outputs/names.h"

enum {
    SHOWN_LOCKS = 5,
    SHOWN_HOLDERS = 3
};

static void describe_lock(JsonObject *object, const struct lock_row *row)
{
    g_autofree char *class = name_without_namespace(row->lock->class);
    json_object_set_string_member(object, "class", class);
    json_set_number(object, "ns", row->amounts.of[MEASURE_NS]);
    if (row->waiters->len > 0) {
        const struct culprit *first = g_ptr_array_index(row->waiters, 0);
        g_autofree char *place = place_phrase(first->method, first->line);
        json_object_set_string_member(object, "waiter", place);
    }
    json_set_number(object, "waiter_count", row->waiters->len);
    JsonArray *holders = json_add_array(object, "holders");
    for (guint i = 0; i < MIN(row->holders->len, SHOWN_HOLDERS); i++) {
        const struct lock_holder *holder = &g_array_index(row->holders, struct lock_holder, i);
        g_autofree char *text = describe_holder(holder);
        JsonObject *entry = json_append_object(holders);
        json_object_set_string_member(entry, "text", text);
        json_set_number(entry, "ns", holder->ns);
    }
}

void add_lock_data(JsonObject *run, const struct profile *profile)
{
    guint count;
    g_autoptr(GPtrArray) rows = rank_locks(&profile->locks, SHOWN_LOCKS, &count);
    json_set_number(run, "lock_count", count);
    JsonArray *list = json_add_array(run, "locks");
    for (guint i = 0; i < rows->len; i++)
        describe_lock(json_append_object(list), g_ptr_array_index(rows, i));
}
