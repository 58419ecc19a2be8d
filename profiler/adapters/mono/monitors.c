/* Waits for monitors, and who holds them.
 *
 * No function tells the holder, so it is read from Mono's private structures. Once a thread has to
 * wait, the object's second word points to a MonoThreadsSync, which is reused but never freed. That
 * begins with a word that has the holder's "small id". */
#include "profiler/adapters/mono/feature_table.h"
#include "profiler/adapters/mono/metadata.h"
#include "profiler/events/waits.h"

#include <unistd.h>

enum {
    IS_INFLATED = 2,
    LOCK_WORD_TAGS = 3,
    SMALL_ID_LIMIT = 1 << 16,
};

static _Atomic pid_t tids_by_small_id[SMALL_ID_LIMIT];

void mono_note_small_id(void)
{
    int id = mono.thread_info_get_small_id ? mono.thread_info_get_small_id() : 0;
    if (id > 0 && id < SMALL_ID_LIMIT)
        tids_by_small_id[id] = gettid();
}

/* Returns 0 on a runtime without small ids, whose objects may be laid out otherwise. */
static __attribute__((no_sanitize("thread"))) uint64_t monitor_of(const MonoObject *object)
{
    uintptr_t word = mono.thread_info_get_small_id ? (uintptr_t)object->synchronisation : 0;
    return word & IS_INFLATED ? word & ~(uintptr_t)LOCK_WORD_TAGS : 0;
}

static __attribute__((no_sanitize("thread"))) pid_t read_holder(uint64_t monitor)
{
    return tids_by_small_id[*(const volatile uint32_t *)(uintptr_t)monitor % SMALL_ID_LIMIT];
}

static void on_contention(MonoProfiler *profiler UNUSED, MonoObject *object)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    struct contended_lock lock = {object->vtable, object, monitor_of(object), 0, read_holder};
    lock.holder = lock.id ? read_holder(lock.id) : 0;
    record_lock_wait(&mono_runtime, &lock, &caller);
}

static void on_acquired(MonoProfiler *profiler UNUSED, MonoObject *object UNUSED)
{
    record_lock_end(true);
}

static void on_gave_up(MonoProfiler *profiler UNUSED, MonoObject *object UNUSED)
{
    record_lock_end(false);
}

bool mono_listen_to_monitors(MonoProfilerHandle handle)
{
    return MONO_LISTEN(handle, monitor_acquired, on_acquired) &&
           MONO_LISTEN(handle, monitor_failed, on_gave_up) &&
           MONO_LISTEN(handle, monitor_contention, on_contention);
}
