/* How long the program's threads ran, and how long they were ready to run but had no CPU. The
 * kernel tells that only for each live thread, so this keeps what it last said of each one.
 *
 * Nothing here calls malloc, and the lock is waited for only for a limited time. */
#ifndef PROFILER_BASE_CPU_WAITS_H
#define PROFILER_BASE_CPU_WAITS_H

#include <stdbool.h>
#include <stdint.h>

struct cpu_waits {
    uint64_t cpu_ns;
    uint64_t waited_ns;
};

/* Counts from now on, if the kernel keeps these figures. */
void cpu_waits_start(void);
void cpu_waits_stop(void);

/* Gives the sums since the last call, without the module's own threads. Fails if they are not
 * known. */
bool cpu_waits_take(struct cpu_waits *sums);

/* Call this on a thread of the program that is about to end. A thread that ends without it leaves
 * both its figures since the last cpu_waits_take() out. So are the waits of one that ran for under
 * 1 ms in all. */
void cpu_waits_note_thread_end(void);

#endif
