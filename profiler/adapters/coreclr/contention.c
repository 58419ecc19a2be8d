#include "profiler/adapters/coreclr/contention.h"

#include "profiler/adapters/coreclr/event_pipe.h"
#include "profiler/adapters/coreclr/metadata.h"
#include "profiler/adapters/coreclr/types.h"
#include "profiler/core/ids.h"
#include "profiler/events/waits.h"
#include "profiler/options/settings.h"

enum {
    FIRST_VERSION_THAT_NAMES_LOCKS = 8,
    FIRST_VERSION_WITH_LOCK_CLASS = 9,
    LAST_VERSION_WITH_NATIVE_MONITORS = 10,
    HOLDER_WORD = 2, /* of a monitor; see is_readable_monitor() */
    TOLD_LOCKS = 256,
    HANDLE_LIMIT = 1 << 22, /* the id of a Lock is a handle, which is a small number */
};

/* In the id of a lock whose holder is known only from events. A monitor's is aligned. */
#define TOLD_BY_EVENTS UINT64_C(1)

/* Each new waiter tells the holder, and a waiter that gets the lock is the next. A thread that
 * takes the lock without waiting goes unnoticed until another has to wait. */
static struct told_lock {
    _Atomic uint64_t id;
    _Atomic pid_t holder;
    atomic_uint waiters; /* of all the locks that share this place */
} told_locks[TOLD_LOCKS];

static FAST_THREAD_LOCAL uint64_t awaited_told_lock;

bool runtime_has_lock_class(void)
{
    return coreclr.major_version >= FIRST_VERSION_WITH_LOCK_CLASS;
}

static struct told_lock *told_lock_for(uint64_t id)
{
    return &told_locks[(id_map_hash(id) >> 32) % TOLD_LOCKS];
}

static __attribute__((no_sanitize("thread"))) pid_t holder_in_monitor(uint64_t id)
{
    return (pid_t)((const volatile uintptr_t *)(uintptr_t)id)[HOLDER_WORD];
}

static pid_t read_holder(uint64_t id)
{
    if (!(id & TOLD_BY_EVENTS))
        return holder_in_monitor(id);
    const struct told_lock *told = told_lock_for(id);
    return told->id == id && told->waiters > 0 ? told->holder : 0;
}

/* A monitor's id is the address of the runtime's AwareLock, which is reused but never freed. That
 * has the holder's kernel id. Its layout is private, so it is read only on the versions that are
 * known to have it. */
static bool is_readable_monitor(const struct contended_lock *lock)
{
    return lock->class_key && lock->class_key != &coreclr_lock_class && lock->id >= HANDLE_LIMIT &&
           coreclr.major_version <= LAST_VERSION_WITH_NATIVE_MONITORS;
}

static void follow_by_events(struct contended_lock *lock)
{
    awaited_told_lock = lock->id = lock->id << 1 | TOLD_BY_EVENTS;
    struct told_lock *told = told_lock_for(lock->id);
    told->holder = lock->holder;
    told->id = lock->id;
    told->waiters++;
}

void contention_end(bool acquired)
{
    if (awaited_told_lock) {
        struct told_lock *told = told_lock_for(awaited_told_lock);
        if (acquired && told->id == awaited_told_lock)
            told->holder = thread_state->tid;
        told->waiters--;
        awaited_told_lock = 0;
    }
    record_lock_end(acquired);
}

static bool note_innermost(const void *method, uintptr_t pc UNUSED, void *data)
{
    *(clr_id *)data = method;
    return false;
}

/* System.Threading.Lock raises its events from C#, through a call during which its object may move.
 * So an object is asked for its class only if the stack shows that it is a monitor's. */
static const void *class_of_lock(clr_id object)
{
    if (!runtime_has_lock_class())
        return class_of_object(object);
    clr_id innermost = NULL;
    coreclr_runtime.walk_stack(note_innermost, &innermost);
    struct thread *thread = innermost ? thread_ready() : NULL;
    struct method_ref method =
        thread ? method_id(thread, &coreclr_runtime, innermost) : (struct method_ref){0};
    if (!method.id)
        return NULL;
    /* The methods that raise such events are hidden. */
    return method.is_hidden ? &coreclr_lock_class : class_of_object(object);
}

static void tell_of_unnamed_locks(void)
{
    static atomic_bool has_told;
    if (!has_told && !atomic_exchange(&has_told, true))
        record_limit((struct notice_scope){.with = FEATURE_MONITOR},
                     "before version 8, .NET does not say which object a thread waits for, so "
                     "each lock's class is [unknown]; the stacks tell the locks apart");
}

static void on_contention(struct clr_payload payload)
{
    struct arch_frame caller = ARCH_CALLER_FRAME();
    struct clr_contention contention = clr_read_contention(payload);
    if (!is_recording(FEATURE_MONITOR) || contention.is_native)
        return;
    clr_id object = clr_id_from(contention.object);
    contention_end(false); /* in case the last one timed out unseen; see lock_class.h */
    if (coreclr.major_version < FIRST_VERSION_THAT_NAMES_LOCKS)
        tell_of_unnamed_locks();
    struct contended_lock lock = {class_of_lock(object), object, contention.lock,
                                  (pid_t)contention.holder_tid, read_holder};
    if (lock.id && !is_readable_monitor(&lock))
        follow_by_events(&lock);
    record_lock_wait(&coreclr_runtime, &lock, &caller);
}

static void on_contention_over(struct clr_payload payload UNUSED)
{
    contention_end(true);
}

void contention_listen(void)
{
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_CONTENTION_START, on_contention);
    event_pipe_listen(PROVIDER_RUNTIME, CLR_EVENT_CONTENTION_STOP, on_contention_over);
}
