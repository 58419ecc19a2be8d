#include "profiler/adapters/coreclr/threads.h"

#include "profiler/adapters/coreclr/faults.h"
#include "profiler/adapters/coreclr/id_tree.h"
#include "profiler/adapters/coreclr/listeners.h"
#include "profiler/adapters/coreclr/text.h"
#include "profiler/base/process.h"
#include "profiler/core/thread.h"
#include "profiler/events/events.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct managed_thread {
    clr_id id;
    char *name;
    uint32_t number; /* 0 until it runs */
    pid_t tid;
    pthread_t handle;
};

/* The lock is taken before the epoch lock. */
static struct {
    pthread_mutex_t lock;
    void *by_id; /* a tsearch() tree */
} threads = {.lock = PTHREAD_MUTEX_INITIALIZER};

static bool lock(void)
{
    return lock_if_recording(&threads.lock);
}

static struct managed_thread *find_or_add(clr_id id)
{
    return id_tree_find_or_add(&threads.by_id, id, sizeof(struct managed_thread));
}

/* A thread starts with the name of the one that made it, so only the runtime's own are believed. */
static void name_if_runtime_thread(const struct managed_thread *thread)
{
    static const char *const names[] = {".NET Finalizer", ".NET Tiered Compilation"};
    char name[PROCESS_THREAD_NAME_SIZE];
    if (thread->name || !thread->number || !process_thread_name(thread->tid, name))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strncmp(name, names[i], strlen(*names)) == 0)
            thread_rename(thread->handle, names[i]);
}

static bool is_helper_thread(void)
{
    char name[PROCESS_THREAD_NAME_SIZE];
    return pthread_getname_np(pthread_self(), name, sizeof name) == 0 &&
           strncmp(name, "logprof-", strlen("logprof-")) == 0;
}

static clr_result on_started(CLR_SELF, clr_id id, uint32_t tid)
{
    if ((pid_t)tid != gettid() || is_helper_thread())
        return CLR_OK;
    faults_enlarge_signal_stack();
    record_thread_start();
    if (!lock())
        return CLR_OK;
    struct managed_thread *thread = find_or_add(id);
    if (thread) {
        *thread =
            (struct managed_thread){id, thread->name, thread_state->id, (pid_t)tid, pthread_self()};
        if (thread->name)
            thread_rename(thread->handle, thread->name);
        else
            name_if_runtime_thread(thread);
    }
    pthread_mutex_unlock(&threads.lock);
    return CLR_OK;
}

static clr_result on_named(CLR_SELF, clr_id id, uint32_t length, const char16_t *name)
{
    if (!lock())
        return CLR_OK;
    struct managed_thread *thread = find_or_add(id);
    if (thread) {
        free(thread->name);
        thread->name = name && length > 0 ? text_from_wide(name, length) : NULL;
        if (thread->number)
            thread_rename(thread->handle, thread->name);
    }
    pthread_mutex_unlock(&threads.lock);
    return CLR_OK;
}

static clr_result on_destroyed(CLR_SELF, clr_id id)
{
    if (!lock())
        return CLR_OK;
    struct managed_thread *thread = find_or_add(id);
    if (thread) {
        name_if_runtime_thread(thread);
        tdelete(thread, &threads.by_id, clr_compare_ids);
        free(thread->name);
        free(thread);
    }
    pthread_mutex_unlock(&threads.lock);
    return CLR_OK;
}

struct visit {
    void (*visit)(clr_id thread, uint32_t number, void *data); /* null to name them */
    void *data;
};

static void visit_node(const void *node, VISIT order, void *data)
{
    const struct managed_thread *thread = *(const struct managed_thread *const *)node;
    const struct visit *visit = data;
    if ((order != postorder && order != leaf) || !thread->number)
        return;
    if (visit->visit)
        visit->visit(thread->id, thread->number, visit->data);
    else
        name_if_runtime_thread(thread);
}

void coreclr_each_thread(void (*visit)(clr_id thread, uint32_t number, void *data), void *data)
{
    if (!lock())
        return;
    twalk_r(threads.by_id, visit_node, &(struct visit){visit, data});
    pthread_mutex_unlock(&threads.lock);
}

void coreclr_name_runtime_threads(void)
{
    coreclr_each_thread(NULL, NULL);
}

void coreclr_listen_to_threads(void)
{
    CLR_LISTEN(ThreadAssignedToOSThread, on_started);
    CLR_LISTEN(ThreadNameChanged, on_named);
    CLR_LISTEN(ThreadDestroyed, on_destroyed);
}
