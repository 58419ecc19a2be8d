/* What the module keeps for each thread. */
#ifndef PROFILER_CORE_THREAD_STATE_H
#define PROFILER_CORE_THREAD_STATE_H

#include "profiler/core/epoch.h"
#include "profiler/core/operation_state.h"
#include "profiler/core/stack_cache.h"

#include <pthread.h>

enum {
    CALL_PACE_BATCH = 4096 /* calls and returns, after which a thread looks at its pace */
};

/* How a thread times its calls; see events/call_clock.h. */
struct call_pace {
    uint64_t seen_tick;       /* the call tick as last seen; 0 while the thread reads the clock */
    uint32_t events;          /* calls and returns so far */
    uint32_t window_events;   /* their count when the current window began */
    uint64_t window_cpu_ns;   /* the thread's CPU time then */
    uint64_t next_look_ns;    /* the window cannot be over before this time */
    uint64_t grace_until_ns;  /* until then a late tick is excused, as its thread is waking up */
    uint64_t last_tick_given; /* the last time that a call got from the tick, or 0 */
};

/* The calls that a thread has entered and not left; see events/calls.h. */
struct call_stack {
    struct open_call *calls; /* calls[0] is a sentinel */
    uint32_t depth;
    uint32_t capacity;
    uint32_t fast_depth;  /* up to here, calls fit the array and are within calldepth= */
    uint32_t untracked;   /* calls above the top that memory did not allow for */
    uint32_t generation;  /* of the last recording in which the calls were kept up to date */
    struct epoch *stated; /* the epoch in which the log knows these calls, or null */

    /* Until the thread states its calls in the current epoch, they are here as a stack id; see
     * session/open_calls.h. */
    _Atomic uint32_t saved_stack;
    struct call_pace pace;
    bool told_too_deep;
};

/* The ids of a wait, in one word so that another thread can replace them. */
union open_wait {
    uint64_t bits;
    struct {
        unsigned class : 20;
        unsigned : 12;
        unsigned stack : 20;
        unsigned epoch : 12; /* the low bits of the serial of the epoch in which the ids hold */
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
    wait.epoch = epoch->serial & OPEN_WAIT_EPOCH_MASK;
    return wait.bits;
}

static inline bool open_wait_is_of(union open_wait wait, const struct epoch *epoch)
{
    return wait.bits && wait.epoch == (epoch->serial & OPEN_WAIT_EPOCH_MASK);
}

/* Returns the kernel's id of the thread that holds LOCK now, or 0. It only loads from memory that
 * is never unmapped, so any thread and any signal handler may call it. An adapter has only one. */
typedef pid_t holder_reader(uint64_t lock);

/* The lock that a thread waits for, as the sampler reads it; see sampling/lock_holders.h. */
struct wanted_lock {
    _Atomic uint64_t lock; /* 0 for none */
    _Atomic(holder_reader *) read_holder;
    _Atomic uint64_t since_ns;
};

/* See unwind/site_cache.h. */
struct site_history {
    uint32_t previous_site;
    uint32_t misses; /* recent misses of the cache, less its hits */
    uint32_t random;
};

/* See sample_allocation() in events/allocations.h. */
struct allocation_sampling {
    uint64_t bytes_to_sample; /* until the next sampled allocation */
    uint64_t interval;        /* the mean from which that was drawn; 0 before the first draw */
    unsigned short random[3];
};

/* The compilations under way on a thread; see events/compile_timer.h. */
struct compile_timer {
    struct compile_step *steps;
    uint32_t depth;
    uint32_t capacity;
    uint64_t since;
    uint64_t since_cpu_ns;
};

enum thread_kind {
    THREAD_OF_PROGRAM, /* one that reports its own events */
    THREAD_OF_MODULE,  /* a helper thread of ours, which the log does not list */
    THREAD_DISCOVERED, /* one that the sampler has found in /proc, and which reports nothing */
    THREAD_UNSTARTED,  /* a managed thread that has a name, but does not run yet */
};

struct thread {
    /* The event path's part. Only the thread itself changes it, except for the atomic members. */
    struct epoch *ready; /* equal to epoch, or null to send the next event down the slow path */
    struct stream stream;
    struct call_stack calls;
    struct stack_cache stack;
    struct site_history site_history;
    struct epoch *epoch;  /* the one that it is a member of, which may be of an earlier recording */
    uint32_t coarse_tick; /* its value when an allocation last read the clock */
    struct allocation_sampling sampling;
    struct allocation_sampling line_sampling; /* for the lines of exact allocations */
    struct compile_timer compiling;
    struct operation_state operation;
    _Atomic uint64_t wait; /* for a lock: a union open_wait, or 0 if the log knows of none */
    _Atomic uint64_t blocking_wait; /* the same for the option `waits`; it has no class */
    struct wanted_lock wanted;
    bool in_runtime; /* asking the runtime something, which may raise events of its own */
    bool is_exiting;

    /* Who it is. The epoch lock guards the members from the name on; the rest never changes. */
    enum thread_kind kind;
    uint32_t id; /* in the log; the same in every recording, and never reused */
    pid_t tid;
    pthread_t handle;
    char *name;
    uint64_t start_ns;     /* when a thread of the program started, by CLOCK_MONOTONIC */
    uint64_t start_cpu_ns; /* its CPU clock at that moment */
    bool has_had_name;     /* other than a default one */
    bool is_in_log;        /* for a thread of the program: in its current epoch */

    /* The registry's lock guards these. */
    const void *runtime_id;       /* what the runtime calls it, if the adapter needs that */
    struct thread_timers *timers; /* null unless it is being sampled */
    bool only_collects;           /* a discovered worker of the garbage collector */
    bool was_seen;                /* in the latest search of /proc */
    struct thread *next;
    struct thread **link; /* the pointer to this thread in the list of all */
};

#endif
