/* The CPU quotas of the process's cgroup and its ancestors, and how often they ran out. Versions 1
 * and 2 of cgroups are both read. A file that is missing means that there is no quota. */
#ifndef PROFILER_BASE_CPU_QUOTA_H
#define PROFILER_BASE_CPU_QUOTA_H

#include <limits.h>
#include <stddef.h>
#include <stdint.h>

struct throttling {
    uint64_t quota_us; /* the CPU time allowed in each period; 0 if there is no quota */
    uint64_t period_us;
    uint64_t periods;
    uint64_t throttled_periods;
    uint64_t throttled_ns;
};

enum {
    LIMITED_CGROUP_LIMIT = 3 /* as for a container, its pod and their class */
};

struct cpu_quota {
    struct limited_cgroup {
        char folder[PATH_MAX];
        struct throttling last; /* since the cgroup was made */
    } cgroups[LIMITED_CGROUP_LIMIT];
    size_t count;
};

/* Finds the cgroups that have a quota, and counts from now on. PROCESS is the folder that
 * has the files `cgroup` and `mountinfo`, as /proc/self has. */
void cpu_quota_find(struct cpu_quota *quota, const char *process);

/* Returns what happened since the last call, in the cgroup that was throttled for longest, or else
 * in the one with the lowest quota. It calls no malloc. */
struct throttling cpu_quota_take(struct cpu_quota *quota);

#endif
