#include "profiler/sampling/discovery.h"

#include "profiler/base/helper_thread.h"
#include "profiler/core/thread_registry.h"
#include "profiler/sampling/timers.h"

#include <dirent.h>
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

static void note_thread(pid_t tid, const char *collector_threads)
{
    struct thread *listed = threads_find(tid);
    char name[PROCESS_THREAD_NAME_SIZE];
    if (listed)
        listed->was_seen = true;
    else if (!helper_thread_may_have_id(tid) && process_thread_name(tid, name))
        threads_add(
            &(struct thread){.kind = THREAD_DISCOVERED,
                             .id = threads_new_id(),
                             .tid = tid,
                             .name = strdup(name),
                             .only_collects = collector_threads &&
                                              fnmatch(collector_threads, name, FNM_EXTMATCH) == 0,
                             .was_seen = true});
}

static void remove_unseen(void)
{
    for (struct thread *thread = threads_first(), *next; thread; thread = next) {
        next = thread->next;
        if (thread->kind == THREAD_DISCOVERED && !thread->was_seen)
            threads_remove(thread);
        else
            thread->was_seen = false;
    }
}

void discovery_search(const char *collector_threads)
{
    DIR *tasks = opendir("/proc/self/task");
    if (!tasks)
        return;
    if (threads_lock()) {
        if (timers_are_running()) {
            timers_count_spare();
            for (const struct dirent *task; (task = readdir(tasks));)
                if (task->d_name[0] != '.')
                    note_thread((pid_t)strtol(task->d_name, NULL, 10), collector_threads);
            remove_unseen();
        }
        threads_unlock();
    }
    closedir(tasks);
}

void discovery_forget_threads(void)
{
    if (!threads_lock())
        return;
    remove_unseen(); /* outside a search, that is all of them */
    threads_unlock();
}

struct stack_search {
    const struct raw_sample *sample;
    struct address_range found;
};

/* The C library puts a thread's descriptor at the top of its stack, so a stack is the mapping that
 * has both the stack pointer and, above it, the thread pointer. */
static void keep_if_stack(struct address_range mapping, const char *rest UNUSED, void *data)
{
    struct stack_search *search = data;
    uintptr_t sp = search->sample->at.sp;
    uintptr_t top = search->sample->thread_pointer;
    if (mapping.start <= sp && sp < top && top < mapping.end)
        search->found = (struct address_range){mapping.start, top};
}

/* If nothing is found, the thread gets an empty range that is not at 0, which saves searching
 * again. */
static void find_stack(struct thread *thread, const struct raw_sample *sample)
{
    struct stack_search search = {sample, {1, 1}};
    process_each_mapping(keep_if_stack, &search);
    timers_set_stack(thread, search.found);
}

void discovery_note_sample(const struct raw_sample *sample)
{
    if (sample->source->stack_high || !threads_lock())
        return;
    struct thread *thread = threads_find(sample->source->tid);
    if (thread && thread->timers && thread->id == sample->thread) {
        if (sample->state == THREAD_RUNNING)
            find_stack(thread, sample);
        timers_put_thread_in_log(thread);
    }
    threads_unlock();
}
