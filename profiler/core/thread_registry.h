/* The one list of the process's threads. It is kept from the first recording on, and between
 * recordings too.
 *
 * The registry's lock is taken before the epoch lock. Changing the list takes both, so either is
 * enough to walk it. */
#ifndef PROFILER_CORE_THREAD_REGISTRY_H
#define PROFILER_CORE_THREAD_REGISTRY_H

#include "profiler/core/thread_state.h"

/* Fails if the threads are no longer tracked. No thread is added or removed while it is held. */
bool threads_lock(void);
void threads_unlock(void);

/* Ids outlast epochs and recordings. Streams that belong to no thread take one too. */
uint32_t threads_new_id(void);

/* Names the thread of the program that has HANDLE, if there is one. Takes the lock that it needs.
 */
void threads_rename_by_handle(pthread_t handle, const char *name);

/* For the calling thread, which has started the runtime and is about to run the program. Its time
 * for taking a first name counts from now. DEFAULT_NAME, which may be null, is as for
 * threads_give_default_name(). Takes the lock that it needs. */
void threads_note_program_start(const char *default_name);

/* Needs either lock. The newest thread comes first, and each leads to the `next`. */
struct thread *threads_first(void);

/* Writes the thread's id and name to the log, and returns whether that worked. Needs the epoch
 * lock, in a recording. */
bool threads_write_row(const struct thread *thread);

/* Writes that row again, if the log lists the thread. A failure counts as a lost event. */
void threads_restate(const struct thread *thread);

/* The rest needs the registry's lock, but not the epoch lock. */

/* Lists a copy of THREAD, which takes over its name. Returns null if memory has run out. */
struct thread *threads_add(const struct thread *thread);

/* Notes the thread's end in the log, and frees it. It must report no more events. */
void threads_remove(struct thread *thread);

struct thread *threads_find(pid_t tid);
struct thread *threads_find_by_runtime_id(const void *runtime_id);
void threads_set_runtime_id(struct thread *thread, const void *runtime_id /* may be null */);
void threads_rename(struct thread *thread, const char *name /* may be null */);

/* For what a runtime calls one of its own threads. That holds from the thread's start, however late
 * it is learned, and the program may still give the thread its first name. */
void threads_give_default_name(struct thread *thread, const char *name);

/* They run with the registry's lock held, after a thread is added and before it is removed. */
struct thread_hooks {
    void (*on_added)(struct thread *thread);
    void (*on_removing)(struct thread *thread);
};
void threads_set_hooks(struct thread_hooks hooks);

#endif
