#include "decoder/outputs/json/locks.h"

#include "decoder/outputs/holder_text.h"

static JsonObject *append_place(JsonArray *list, const struct symbol *method,
                                const struct location *line, guint64 ns)
{
    JsonObject *object = json_append_object(list);
    json_set_symbol(object, "method", method);
    json_set_location(object, line);
    json_set_number(object, "wait_ns", ns);
    return object;
}

static void add_holders(JsonObject *object, const struct lock_row *row, guint limit)
{
    JsonArray *list = json_add_array(object, "holders");
    for (guint i = 0; i < MIN(row->holders->len, limit); i++) {
        const struct lock_holder *holder = &g_array_index(row->holders, struct lock_holder, i);
        JsonObject *entry = append_place(list, holder->method, holder->line, holder->ns);
        g_autofree char *activity = holder_activity(holder);
        g_autofree char *thread = thread_label(holder->heaviest->thread);
        json_object_set_string_member(entry, "doing", activity);
        json_object_set_string_member(entry, "thread", thread);
        json_add_frames(entry, holder->heaviest->stack);
    }
}

void json_add_each_lock(JsonObject *root, const struct profile *profile, guint limit)
{
    g_autoptr(GPtrArray) rows = rank_locks(&profile->locks, limit, NULL);
    JsonArray *list = json_add_array(root, "each_lock");
    for (guint i = 0; i < rows->len; i++) {
        const struct lock_row *row = g_ptr_array_index(rows, i);
        JsonObject *object = json_append_object(list);
        json_set_symbol(object, "class", row->lock->class);
        json_set_number(object, "pid", row->lock->recording->pid);
        json_set_number(object, "contentions", row->amounts.of[MEASURE_COUNT]);
        json_set_number(object, "wait_ns", row->amounts.of[MEASURE_NS]);
        JsonArray *waiters = json_add_array(object, "waiters");
        for (guint j = 0; j < MIN(row->waiters->len, limit); j++) {
            const struct culprit *waiter = g_ptr_array_index(row->waiters, j);
            append_place(waiters, waiter->method, waiter->line, waiter->weight);
        }
        add_holders(object, row, limit);
    }
}
