#include "profiler/core/thread_registry.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>

static struct {
    pthread_mutex_t lock;
    _Atomic uint32_t last_id;
    struct thread *first;
    void *by_tid; /* these two are tsearch() trees, without the threads whose key is 0 */
    void *by_runtime_id;
    struct thread_hooks hooks;
} threads = {.lock = PTHREAD_MUTEX_INITIALIZER};

bool threads_lock(void)
{
    return lock_if_tracking(&threads.lock);
}

void threads_unlock(void)
{
    pthread_mutex_unlock(&threads.lock);
}

uint32_t threads_new_id(void)
{
    return ++threads.last_id;
}

void threads_set_hooks(struct thread_hooks hooks)
{
    threads.hooks = hooks;
}

struct thread *threads_first(void)
{
    return threads.first;
}

static int compare_tids(const void *a, const void *b)
{
    return ((const struct thread *)a)->tid - ((const struct thread *)b)->tid;
}

static int compare_runtime_ids(const void *a, const void *b)
{
    uintptr_t first = (uintptr_t)((const struct thread *)a)->runtime_id;
    uintptr_t second = (uintptr_t)((const struct thread *)b)->runtime_id;
    return (first > second) - (first < second);
}

struct thread *threads_find(pid_t tid)
{
    struct thread **node = tfind(&(struct thread){.tid = tid}, &threads.by_tid, compare_tids);
    return node ? *node : NULL;
}

struct thread *threads_find_by_runtime_id(const void *runtime_id)
{
    struct thread **node = tfind(&(struct thread){.runtime_id = runtime_id}, &threads.by_runtime_id,
                                 compare_runtime_ids);
    return node ? *node : NULL;
}

void threads_set_runtime_id(struct thread *thread, const void *runtime_id)
{
    if (thread->runtime_id)
        tdelete(thread, &threads.by_runtime_id, compare_runtime_ids);
    thread->runtime_id = runtime_id;
    struct thread **node =
        runtime_id ? tsearch(thread, &threads.by_runtime_id, compare_runtime_ids) : NULL;
    if (!node || *node != thread)
        thread->runtime_id = NULL;
}

struct thread *threads_add(const struct thread *thread)
{
    struct thread *added = malloc(sizeof *added);
    if (!added || !epoch_lock_any_time()) {
        free(thread->name);
        free(added);
        return NULL;
    }
    memcpy(added, thread, sizeof *added);
    added->link = &threads.first;
    added->next = threads.first;
    if (added->next)
        added->next->link = &added->next;
    threads.first = added;
    epoch_unlock();

    if (added->tid)
        tsearch(added, &threads.by_tid, compare_tids);
    if (threads.hooks.on_added)
        threads.hooks.on_added(added);
    return added;
}

static void free_thread(struct thread *thread)
{
    free(thread->calls.calls);
    free(thread->stack.frames);
    free(thread->stack.walked);
    free(thread->compiling.steps);
    free(thread->name);
    free(thread);
}

void threads_remove(struct thread *thread)
{
    if (threads.hooks.on_removing)
        threads.hooks.on_removing(thread);
    threads_set_runtime_id(thread, NULL);
    if (thread->tid)
        tdelete(thread, &threads.by_tid, compare_tids);
    if (!epoch_lock_any_time())
        return;
    if (thread->kind == THREAD_OF_PROGRAM && thread->ready && epochs_running() &&
        !STREAM_WRITE(&thread->stream, clock_ticks(), thread_end, ))
        stream_count_lost_event(&thread->stream);
    epoch_move_member(&thread->stream, thread->epoch, NULL);
    *thread->link = thread->next;
    if (thread->next)
        thread->next->link = thread->link;
    epoch_unlock();
    free_thread(thread);
}

bool threads_write_row(const struct thread *thread)
{
    return STREAM_WRITE(epoch_shared_stream(), clock_ticks(), thread, .thread = thread->id,
                        .tid = (uint64_t)thread->tid, .name = thread->name);
}

void threads_restate(const struct thread *thread)
{
    bool is_listed = thread->kind == THREAD_OF_PROGRAM ||
                     (thread->kind == THREAD_DISCOVERED && thread->is_in_log);
    if (is_listed && !threads_write_row(thread))
        count_lost_event();
}

/* Needs the epoch lock. */
static void set_name(struct thread *thread, const char *name)
{
    free(thread->name);
    thread->name = name ? strdup(name) : NULL;
    if (epochs_running())
        threads_restate(thread);
}

void threads_rename(struct thread *thread, const char *name)
{
    if (!epoch_lock_any_time())
        return;
    set_name(thread, name);
    epoch_unlock();
}

void threads_rename_by_handle(pthread_t handle, const char *name)
{
    if (!epoch_lock_any_time())
        return;
    struct thread *thread = threads.first; /* the newest, and so the likeliest */
    while (thread && !(thread->kind == THREAD_OF_PROGRAM && pthread_equal(thread->handle, handle)))
        thread = thread->next;
    if (thread)
        set_name(thread, name);
    epoch_unlock();
}
