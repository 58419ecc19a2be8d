/* The processes of a profile in the order of their starts, and their places on one axis of time. */
#ifndef DECODER_ANALYSES_PROCESSES_H
#define DECODER_ANALYSES_PROCESSES_H

#include "decoder/analyses/profile.h"

#define START_UNKNOWN G_MAXUINT64

struct process {
    const struct recording *recording;
    guint log_index;  /* of that among the profile's recordings */
    guint64 start_ns; /* after the start of the earliest, or START_UNKNOWN */

    /* Where its log starts on a timeline. That is START_NS, unless a gap has been left out: a time
     * in which no process ran, and so long that it would leave no room for them. */
    guint64 axis_ns;
    gboolean follows_gap;

    guint64 cpu_ns; /* these two cover what the filter keeps */
    guint64 unsampled_ns;
};

struct processes {
    GArray *list; /* struct process */
    GHashTable *by_recording;
};

/* Leaves the CPU times at 0. A process's place depends only on those that started before it. */
struct processes *place_processes(const GPtrArray *recordings);

/* As place_processes(), and with the CPU times. */
struct processes *profile_processes(const struct profile *profile);

void processes_free(struct processes *processes);

typedef struct processes Processes; /* for g_autoptr() */
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Processes, processes_free)

static inline const struct process *process_of(const struct processes *processes,
                                               const struct recording *recording)
{
    return g_hash_table_lookup(processes->by_recording, recording);
}

static inline guint64 process_used_cpu_ns(const struct process *process)
{
    return process->cpu_ns + process->unsampled_ns;
}

#endif
