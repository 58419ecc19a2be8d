#include "decoder/analyses/locks.h"

#include "decoder/analyses/activity.h"

static struct lock *add_lock(struct locks *locks, const struct recording *recording, guint64 id)
{
    g_hash_table_remove(locks->by_id, &id);
    if (locks->all->len == LOCK_LIMIT) {
        locks->has_dropped = TRUE;
        return NULL;
    }
    struct lock *lock = g_new(struct lock, 1);
    *lock = (struct lock){.key = *locks->catalog->unknown, .recording = recording, .id = id};
    g_ptr_array_add(locks->all, lock);
    g_hash_table_insert(locks->by_id, &lock->id, lock);
    return lock;
}

/* The threads' events come in no order, so the holder of the latest has to be picked out. */
static void note_holder(struct lock *lock, guint64 time_ns, guint64 tid,
                        const struct thread *thread, const struct stack *stack)
{
    if (time_ns < lock->holder_seen_ns)
        return;
    lock->holder_seen_ns = time_ns;
    lock->holder_tid = tid;
    lock->holder = thread;
    lock->holders_stack = stack;
}

/* An id is used again once its object has died. That shows only if the class is another. */
struct lock *locks_begin_wait(struct locks *locks, const struct event *event, guint64 id,
                              const struct symbol *class, guint64 holder_tid)
{
    if (!id || !class)
        return NULL;
    struct lock *lock = g_hash_table_lookup(locks->by_id, &id);
    if (!lock || (lock->class && lock->class != class))
        lock = add_lock(locks, event->recording, id);
    if (!lock)
        return NULL;
    lock->class = class;
    if (holder_tid)
        note_holder(lock, event->time_ns, holder_tid, NULL, NULL);
    return lock;
}

void locks_add_wait(struct locks *locks, const struct interval *wait)
{
    struct interval for_lock = *wait;
    for_lock.class = &wait->lock->key;
    activity_add(locks->waits, locks->filter, &for_lock);
    wait->lock->waited_ns += filter_overlap(locks->filter, wait->start_ns, wait->end_ns);
}

static void take_lock_holder(const struct event *event, gpointer data)
{
    struct locks *locks = data;
    const __typeof__(event->as.lock_holder) *sample = &event->as.lock_holder;
    struct lock *lock = g_hash_table_lookup(locks->by_id, &sample->lock);
    if (!lock && !(lock = add_lock(locks, event->recording, sample->lock)))
        return;
    const struct stack *stack = sample->stack;
    if (sample->state == HOLDER_WAITING_FOR_LOCK)
        stack = catalog_stack(locks->catalog, stack,
                              catalog_symbol(locks->catalog, WAITING_FOR_LOCK, ""));
    note_holder(lock, event->time_ns, 0, sample->thread, stack);
    if (!filter_wants_time(locks->filter, event->time_ns))
        return;
    struct amounts *amounts = tally_at(locks->holders, sample->thread, stack, &lock->key);
    amounts->of[MEASURE_COUNT]++;
    amounts->of[MEASURE_NS] += sample->waited_ns;
    lock->sampled_ns += sample->waited_ns;
}

void locks_init(struct locks *locks, struct dispatcher *events, struct catalog *catalog,
                const struct filter *filter)
{
    *locks = (struct locks){.waits = tally_new(),
                            .holders = tally_new(),
                            .all = g_ptr_array_new_with_free_func(g_free),
                            .by_id = g_hash_table_new(g_int64_hash, g_int64_equal),
                            .catalog = catalog,
                            .filter = filter};
    subscribe(events, EVENT_lock_holder, take_lock_holder, locks);
}

void locks_clear(struct locks *locks)
{
    g_hash_table_unref(locks->by_id);
    g_ptr_array_unref(locks->all);
    tally_free(locks->holders);
    tally_free(locks->waits);
}

/* The kernel reuses ids, so the last thread with one is taken. */
void locks_end_recording(struct locks *locks, const struct recording *recording)
{
    g_autoptr(GHashTable) by_tid = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 0; g_hash_table_size(locks->by_id) > 0 && i < recording->threads->len; i++) {
        struct thread *thread = g_ptr_array_index(recording->threads, i);
        g_hash_table_insert(by_tid, &thread->tid, thread);
    }
    for (guint i = 0; i < locks->all->len; i++) {
        struct lock *lock = g_ptr_array_index(locks->all, i);
        if (lock->recording != recording)
            continue;
        if (lock->class)
            lock->key = *lock->class;
        if (lock->holder_tid)
            lock->holder = g_hash_table_lookup(by_tid, &lock->holder_tid);
    }
    g_hash_table_remove_all(locks->by_id);
}
