/* How long each process waited for a CPU, and how long its cgroup's quota held it back. */
#ifndef DECODER_ANALYSES_CPU_PRESSURE_H
#define DECODER_ANALYSES_CPU_PRESSURE_H

#include "decoder/analyses/filter.h"
#include "decoder/model/dispatcher.h"

/* The sums of one recording. A reading that crosses an end of the filter's time counts in part.
 * The other filters do not apply, as the figures are of the whole process. */
struct process_pressure {
    const struct recording *recording;
    guint64 elapsed_ns; /* the time that the readings cover */
    guint64 cpu_count;  /* the CPUs that the process may run on, when last read; 0 if unknown */

    /* These are summed over the program's threads, so they can exceed ELAPSED_NS. Threads also wait
     * for each other: if CPU_NS is near ELAPSED_NS times CPU_COUNT, the process itself keeps its
     * CPUs busy. The kernel may count a throttled thread as waiting. */
    gboolean has_waits; /* if not, the kernel does not tell, and both are 0 */
    guint64 cpu_ns;
    guint64 waited_ns; /* while ready to run */

    /* These are of the cgroup, which may hold other processes too. All are 0 without a quota. */
    double quota_cpus;         /* when last read; 0.5 is half of one CPU's time */
    guint64 periods;           /* those of the quota in which the cgroup ran; mostly 100 ms each */
    guint64 throttled_periods; /* those in which it used its quota up */
    guint64 throttled_ns;      /* summed over CPUs, so it can exceed ELAPSED_NS */
};

struct cpu_pressure {
    GArray *processes; /* struct process_pressure, for each recording that has readings */
    const struct filter *filter;
};

void cpu_pressure_init(struct cpu_pressure *pressure, struct dispatcher *events,
                       const struct filter *filter);
void cpu_pressure_clear(struct cpu_pressure *pressure);

#endif
