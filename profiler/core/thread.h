/* The recorder's state for each thread, made on the thread's first event. */
#ifndef PROFILER_CORE_THREAD_H
#define PROFILER_CORE_THREAD_H

#include "profiler/core/epoch.h"
#include "profiler/core/stack_cache.h"

#include <pthread.h>

enum {
    CALL_PACE_BATCH = 4096 /* events, after which a thread looks at its pace */
};

/* See call_clock.h. */
struct call_pace {
    uint64_t beat; /* as last seen; 0 while the thread reads the clock */
    uint32_t events;
    uint32_t window_events;
    uint64_t window_cpu_ns;
    uint64_t next_look_ns;
    uint64_t grace_until_ns; /* for a resting beat to wake */
    uint64_t stamp;          /* the last time that the beat gave */
};

/* The calls that a thread has entered and not left; see calls.h. */
struct call_stack {
    struct open_call *calls; /* calls[0] is a sentinel */
    uint32_t depth;
    uint32_t capacity;
    uint32_t fast_depth;  /* up to here, calls fit the array and are within calldepth= */
    uint32_t untracked;   /* calls above the top that memory did not allow for */
    struct epoch *stated; /* the epoch in which the log knows these calls, or null */
    _Atomic uint32_t
        carried; /* while the thread has not stated them, the calls as a stack; see log/carry.h */
    struct call_pace pace;
    bool told_too_deep;
};

/* The ids of a wait for a lock, in one word so that another thread can replace them. */
union open_wait {
    uint64_t bits;
    struct {
        unsigned class : 20;
        unsigned : 12;
        unsigned stack : 20;
        unsigned epoch : 12;
    };
};
enum {
    OPEN_WAIT_EPOCH_MASK = (1 << 12) - 1
};

static inline uint64_t open_wait_pack(const struct epoch *epoch, uint32_t class, uint32_t stack)
{
    union open_wait wait = {0};
    wait.class = class & (LOG_ID_LIMIT - 1);
    wait.stack = stack & (LOG_ID_LIMIT - 1);
    wait.epoch = epoch->number & OPEN_WAIT_EPOCH_MASK;
    return wait.bits;
}

/* See guess.h. */
struct guessing {
    uint32_t previous_site;
    uint32_t doubt;
    uint32_t random;
};

/* The compilations under way on a thread; see compile_timer.h. */
struct compile_timer {
    struct compile_step *steps;
    uint32_t depth;
    uint32_t capacity;
    uint64_t since;
};

struct thread {
    struct epoch *ready; /* equal to epoch, or null to send the next event down the slow path */
    struct stream stream;
    struct call_stack calls;
    struct stack_cache stack;
    struct guessing guessing;
    struct epoch *epoch;
    uint32_t beat;            /* the clock_beat at which an allocation last read the clock */
    uint64_t bytes_to_sample; /* until the next sampled allocation; 0 before the first draw */
    unsigned short random[3];
    struct compile_timer compiling;
    _Atomic uint64_t wait; /* a union open_wait, or 0 if the log knows of none */
    bool in_runtime;       /* asking the runtime something, which may raise events of its own */
    bool introduced;       /* in this epoch */
    bool unlisted;         /* one of the module's own */
    bool ending;
    uint32_t id;
    pid_t tid;
    pthread_t handle;
    char *name;
    struct thread *next;
    struct thread **link; /* the pointer to this thread in the list of all */
};

/* Never null: a thread that is not attached has one that is never ready. */
extern INTERNAL FAST_THREAD_LOCAL struct thread *thread_state;

bool threads_init(void);
void thread_attach_unlisted(void);

/* Attaches the calling thread if need be. Returns null, with the event counted as lost, if it
 * cannot record now. */
struct thread *thread_self(void);

/* Brings THREAD into the current epoch. Counts the event as lost if that fails. */
bool thread_join(struct thread *thread);

struct thread *thread_make_ready(void);

/* The calling thread, in the current epoch; or null, with the event counted as lost. */
static ALWAYS_INLINE struct thread *thread_ready(void)
{
    struct thread *thread = thread_state;
    return LIKELY(epoch_is_current(thread->ready)) ? thread : thread_make_ready();
}

/* For after an id could not be had. Returns THREAD if that was because the epoch changed, and the
 * event is to be tried again; else null, with the event counted as lost. */
struct thread *thread_retry(struct thread *thread);

void thread_drop_event(struct thread *thread);

#define THREAD_WRITE(thread, ticks, ...)                                   \
    (LIKELY(STREAM_WRITE(&(thread)->stream, ticks, __VA_ARGS__)) ? (void)0 \
                                                                 : thread_drop_event(thread))

/* These two bracket every call into the runtime. */
struct runtime_call {
    struct epoch *ready;
    struct epoch *stated;
    int host_errno;
};
struct runtime_call thread_enter_runtime(struct thread *thread);
void thread_leave_runtime(struct thread *thread, struct runtime_call call);

/* These two need the epoch lock. The second names the thread in the log again. */
struct thread *threads_first(void);
void thread_restate(const struct thread *thread);

/* Names a live thread; any thread may call this. */
void thread_rename(pthread_t handle, const char *name);

#endif
