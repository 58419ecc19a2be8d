#include "profiler/core/thread_registry.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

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

static void note_start(struct thread *thread)
{
    thread->start_ns = clock_ns(CLOCK_MONOTONIC);
    thread->start_cpu_ns = clock_ns(clock_of_thread(thread->tid));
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
    if (added->kind == THREAD_OF_PROGRAM)
        note_start(added);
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

static bool write_row(const struct thread *thread, uint64_t ticks, bool is_renamed)
{
    return STREAM_WRITE(epoch_shared_stream(), ticks, thread, .thread = thread->id,
                        .tid = (uint64_t)thread->tid, .name = thread->name, .renamed = is_renamed);
}

bool threads_write_row(const struct thread *thread)
{
    return write_row(thread, clock_ticks(), false);
}

static bool is_listed(const struct thread *thread)
{
    return thread->kind == THREAD_OF_PROGRAM ||
           (thread->kind == THREAD_DISCOVERED && thread->is_in_log);
}

void threads_restate(const struct thread *thread)
{
    if (is_listed(thread) && !threads_write_row(thread))
        count_lost_event();
}

/* A thread's first name also covers the time before it, if the thread has only just started. The
 * main thread gets longer, because it still has to load and compile the program. */
static bool awaits_first_name(const struct thread *thread)
{
    enum {
        CPU_MS = 50,
        WALL_MS = 500,
        MAIN_THREAD_FACTOR = 5
    };
    if (thread->has_had_name)
        return false;
    uint64_t unit_ns = NS_PER_MS * (thread->tid == getpid() ? MAIN_THREAD_FACTOR : 1);
    return clock_ns(CLOCK_MONOTONIC) - thread->start_ns < WALL_MS * unit_ns &&
           clock_ns(clock_of_thread(thread->tid)) - thread->start_cpu_ns < CPU_MS * unit_ns;
}

/* The decoder tells by an event's time which name it belongs to, but allocations and dense calls
 * reuse an earlier time. So every thread is made to read the clock at its next allocation, and a
 * thread that renames itself also notes the moment among its own events. */
static void write_rename(struct thread *thread)
{
    uint64_t ticks = clock_ticks();
    atomic_fetch_add(&coarse_tick, 1);
    if (!write_row(thread, ticks, true))
        count_lost_event();
    if (pthread_equal(thread->handle, pthread_self()) && epoch_is_current(thread->ready) &&
        !STREAM_WRITE(&thread->stream, ticks, own_rename, ))
        stream_count_lost_event(&thread->stream);
}

/* Needs the epoch lock. */
static void set_name(struct thread *thread, const char *name, bool is_default)
{
    free(thread->name);
    thread->name = name ? strdup(name) : NULL;
    bool is_logged = epochs_running() && is_listed(thread);
    if (is_logged && (is_default || awaits_first_name(thread)))
        threads_restate(thread);
    else if (is_logged)
        write_rename(thread);
    thread->has_had_name |= name && !is_default;
}

static void lock_and_set_name(struct thread *thread, const char *name, bool is_default)
{
    if (!epoch_lock_any_time())
        return;
    set_name(thread, name, is_default);
    epoch_unlock();
}

void threads_rename(struct thread *thread, const char *name)
{
    lock_and_set_name(thread, name, false);
}

void threads_give_default_name(struct thread *thread, const char *name)
{
    lock_and_set_name(thread, name, true);
}

/* Needs the epoch lock. */
static struct thread *find_by_handle(pthread_t handle)
{
    struct thread *thread = threads.first; /* the newest, and so the likeliest */
    while (thread && !(thread->kind == THREAD_OF_PROGRAM && pthread_equal(thread->handle, handle)))
        thread = thread->next;
    return thread;
}

void threads_rename_by_handle(pthread_t handle, const char *name)
{
    if (!epoch_lock_any_time())
        return;
    struct thread *thread = find_by_handle(handle);
    if (thread)
        set_name(thread, name, false);
    epoch_unlock();
}

void threads_note_program_start(const char *default_name)
{
    if (!epoch_lock_any_time())
        return;
    struct thread *thread = find_by_handle(pthread_self());
    if (thread)
        note_start(thread);
    if (thread && default_name)
        set_name(thread, default_name, true);
    epoch_unlock();
}
