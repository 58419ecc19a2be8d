#include "profiler/adapters/coreclr/threads.h"

#include "profiler/adapters/coreclr/faults.h"
#include "profiler/adapters/coreclr/feature_table.h"
#include "profiler/adapters/coreclr/hijacks.h"
#include "profiler/adapters/coreclr/text.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/process.h"
#include "profiler/core/thread.h"
#include "profiler/core/thread_registry.h"
#include "profiler/events/events.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A thread starts with the name of the one that made it, so only the runtime's own are believed.
 * The kernel keeps the first 15 bytes of a name. Needs the registry's lock. */
static void name_if_runtime_thread(struct thread *thread)
{
    static const char *const names[] = {".NET Finalizer", ".NET Tiered Compilation"};
    char name[PROCESS_THREAD_NAME_SIZE];
    if (thread->kind != THREAD_OF_PROGRAM || thread->name || thread->has_had_name ||
        !process_thread_name(thread->tid, name))
        return;
    for (size_t i = 0; i < ARRAY_LENGTH(names); i++)
        if (strncmp(name, names[i], strlen(*names)) == 0)
            threads_give_default_name(thread, names[i]);
}

/* Takes the managed thread ID from whatever entry has it. */
static void forget_id(struct thread *thread)
{
    if (thread->kind == THREAD_UNSTARTED)
        threads_remove(thread);
    else
        threads_set_runtime_id(thread, NULL);
}

static clr_result on_started(CLR_SELF, clr_id id, uint32_t tid)
{
    if ((pid_t)tid != gettid() || helper_thread_is_self())
        return CLR_OK;
    faults_enlarge_signal_stack();
    hijacks_follow_thread(id);
    record_thread_start();
    struct thread *own = thread_self();
    if (!own || !threads_lock())
        return CLR_OK;
    struct thread *named = threads_find_by_runtime_id(id);
    if (named && named != own) {
        threads_rename(own, named->name);
        forget_id(named);
    }
    threads_set_runtime_id(own, id);
    name_if_runtime_thread(own);
    threads_unlock();
    return CLR_OK;
}

static clr_result on_named(CLR_SELF, clr_id id, uint32_t length, const char16_t *wide)
{
    if (!threads_lock())
        return CLR_OK;
    struct thread *thread = threads_find_by_runtime_id(id);
    if (!thread)
        thread = threads_add(&(struct thread){.kind = THREAD_UNSTARTED});
    if (thread) {
        char *name = wide && length > 0 ? text_from_wide(wide, length) : NULL;
        threads_set_runtime_id(thread, id);
        threads_rename(thread, name);
        free(name);
    }
    threads_unlock();
    return CLR_OK;
}

static clr_result on_destroyed(CLR_SELF, clr_id id)
{
    hijacks_forget_thread(id);
    if (!threads_lock())
        return CLR_OK;
    struct thread *thread = threads_find_by_runtime_id(id);
    if (thread) {
        name_if_runtime_thread(thread);
        forget_id(thread);
    }
    threads_unlock();
    return CLR_OK;
}

void coreclr_each_thread(void (*visit)(clr_id thread, uint32_t number, void *data), void *data)
{
    if (!threads_lock())
        return;
    for (const struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->kind == THREAD_OF_PROGRAM && thread->runtime_id)
            visit(thread->runtime_id, thread->id, data);
    threads_unlock();
}

void coreclr_name_runtime_threads(void)
{
    if (!threads_lock())
        return;
    for (struct thread *thread = threads_first(); thread; thread = thread->next)
        if (thread->runtime_id)
            name_if_runtime_thread(thread);
    threads_unlock();
}

void coreclr_listen_to_threads(void)
{
    CLR_LISTEN(ThreadAssignedToOSThread, on_started);
    CLR_LISTEN(ThreadNameChanged, on_named);
    CLR_LISTEN(ThreadDestroyed, on_destroyed);
}
