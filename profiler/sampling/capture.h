/* The signal handler, and the ring in which it leaves registers and a copy of the stack.
 *
 * The handler takes no lock, allocates nothing, and follows no pointer that it finds on the stack.
 * Walking and naming are the sampler thread's work. */
#ifndef PROFILER_SAMPLING_CAPTURE_H
#define PROFILER_SAMPLING_CAPTURE_H

#include "arch/arch.h"
#include "profiler/base/attributes.h"
#include "profiler/core/thread_state.h"
#include "profiler/sampling/fault_watch.h"
#include "profiler/sampling/time_pool.h"

#include <signal.h>
#include <stdatomic.h>
#include <time.h>

enum {
    STACK_COPY_LIMIT = 256 << 10
};

enum sample_kind {
    SAMPLE_CPU,
    SAMPLE_WALL,
    SAMPLE_KIND_COUNT
};

/* What a thread is doing. Its stack cannot tell that, as the runtime's own code has no symbols. */
enum activity {
    ACTIVITY_OTHER,
    ACTIVITY_COLLECTION,
    ACTIVITY_COMPILATION,
};
extern INTERNAL FAST_THREAD_LOCAL volatile sig_atomic_t thread_activity;

/* Where a runtime notes the return address that it has replaced, to stop a thread. */
struct hijack {
    uintptr_t return_address;
    uintptr_t slot;
};
extern INTERNAL FAST_THREAD_LOCAL const volatile struct hijack
    *volatile thread_hijack; /* or null */

/* A lock that a running thread was seen to hold, and how long others have waited for it meanwhile.
 * The next signal that finds the thread holding it takes that time; see lock_holders.h. */
struct held_lock {
    _Atomic uint64_t lock;
    _Atomic(holder_reader *) read_holder;
    _Atomic uint64_t waited_ns;
};

/* What a timer's signal points to. Late signals are possible, so these are reused, never freed. */
struct sample_source {
    _Atomic pid_t tid; /* 0 while unused */
    _Atomic uint32_t thread;
    enum sample_kind kind;
    _Atomic enum activity fixed_activity; /* unless it is ACTIVITY_OTHER, all samples have it */
    _Atomic uintptr_t stack_low;
    _Atomic uintptr_t stack_high; /* 0 if unknown */
    _Atomic uint64_t sampled_until_ns;
    _Atomic uint64_t missed_ns; /* for want of room in the ring */

    /* A new thread shares its time through this pool, until its first sample from GROWN_AGE_NS on.
     * Then it is null. */
    _Atomic(struct time_pool *) pool;

    /* While a CPU timer fires at every tick of the kernel, only some signals become samples. */
    _Atomic uint64_t tick_ns; /* 0 if all of them do */
    _Atomic uint64_t period_ns;
    _Atomic uint64_t phase_ns; /* each signal adds a tick, and a sample is due at each period */

    struct held_lock held;

    /* The rest is for the wall clock; see wall_clock.h. */
    _Atomic uint64_t running_ns; /* time spent running, which the next signal's sample gets */
    bool is_new;                 /* it began during the recording, and has not been looked at */
    uint64_t asleep_at_cpu_ns;   /* the thread's CPU clock when its stack was last copied, or 0 */
    const struct shared_mark *mark; /* the thread's; the registry's lock keeps it there */
    struct raw_sample *last_asleep; /* the sampler thread's copy of that sample */
};

enum thread_state {
    THREAD_RUNNING,
    THREAD_ASLEEP,
    THREAD_STILL_ASLEEP,  /* as in its last sample that was THREAD_ASLEEP */
    THREAD_IN_KNOWN_WAIT, /* in the place of a stack, the sample has a union open_wait */
};

struct raw_sample {
    _Atomic uint64_t seal;
    uint64_t position;
    uint64_t size;                /* of this record */
    struct sample_source *source; /* null for padding */
    uint32_t thread;
    enum thread_state state;
    enum activity activity;
    uint32_t trigger; /* 0 unless it is no sample, but the stack of triggers.h with this number */
    uint64_t lock;    /* 0 unless it is no sample, but the stack of this lock's holder */
    uint64_t ticks;
    uint64_t weight_ns;
    struct operation_mark mark;
    struct arch_frame at;
    uintptr_t link_register;
    struct hijack hijack;     /* the latest, which may be long over */
    struct fault fault;       /* likewise */
    uintptr_t thread_pointer; /* pthread_self(), which lies at the top of a thread's stack */
    size_t stack_size;        /* in bytes, from at.sp upwards */
    uintptr_t stack[];
};

/* The first call installs the handler and maps the ring. Both stay for good, as a signal may still
 * be on its way when a recording ends. */
bool capture_start(void);

/* What another thread could see of one that is blocked. */
struct sleeper {
    struct arch_frame at; /* without the frame pointer; all 0 if nothing can be seen */
    const void *stack;
    size_t stack_size;
};

/* Adds a wall-clock sample of such a thread; without FOUND, one that repeats the last. Fails if the
 * ring is full. */
bool capture_sleeper(struct sample_source *source, uint64_t weight_ns, const struct sleeper *found);

/* Adds the stack of a blocked thread that holds LOCK, unless the ring is full. */
void capture_sleeping_holder(struct sample_source *source, uint64_t lock, uint64_t waited_ns,
                             const struct sleeper *found);

/* The same for one that is in WAIT, whose stack is defined already. */
void capture_waiting_holder(struct sample_source *source, uint64_t lock, uint64_t waited_ns,
                            union open_wait wait);

/* Adds the stack of the calling thread, whose id is THREAD, from AT to STACK_HIGH. Fails if the
 * ring is half full. */
bool capture_trigger(uint32_t number, uint32_t thread, struct arch_frame at, uintptr_t stack_high);

/* For the one consumer. capture_peek() returns null if no sample is ready. */
void capture_wait(uint64_t deadline_ns);
const struct raw_sample *capture_peek(void);
void capture_pop(const struct raw_sample *sample);

/* If the ring is empty, starts again at its beginning, so that the same few pages stay in use. */
void capture_rewind(void);

void capture_wake(void);

/* Positions in the ring, which only rise. */
uint64_t capture_taken(void);
uint64_t capture_consumed(void);

#endif
