/* What the system knows about the profiled process. */
#ifndef PROFILER_BASE_PROCESS_H
#define PROFILER_BASE_PROCESS_H

#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

struct address_range {
    uintptr_t start;
    uintptr_t end;
};

/* The calling thread's stack; on failure, an empty range that is not at 0. */
struct address_range process_stack(void);

/* REST is the line of /proc/self/maps after the addresses. */
void process_each_mapping(void (*visit)(struct address_range mapping, const char *rest, void *data),
                          void *data);

/* Copies memory that may be protected, or gone at any moment. Fails if any of it cannot be read. */
bool process_read_memory(uintptr_t address, void *copy, size_t size);

enum {
    PROCESS_THREAD_NAME_SIZE = 17
};
bool process_thread_name(pid_t tid, char name[PROCESS_THREAD_NAME_SIZE]);

/* These read a small file, or /proc/self/task/TID/NAME, into TEXT, and end it with a NUL. They call
 * no malloc. */
bool process_read_file(const char *path, char *text, size_t size);
bool process_read_thread_file(pid_t tid, const char *name, char *text, size_t size);

/* Whether the thread is known to wait for something other than a CPU. Calls no malloc. */
bool process_thread_is_blocked(pid_t tid);

/* The pending signals of all of this user's processes, and `ulimit -i`. */
struct signal_quota {
    uint64_t used;
    uint64_t limit;
};
struct signal_quota process_signal_quota(void);

/* The command line, as it was when first asked for. Each text is null if it could not be had. */
struct process_command {
    const char *whole;             /* with spaces between the arguments */
    const char *without_arguments; /* as in "mono app.exe" */
    const char *program_name; /* the assembly without its folder and ending, else the executable */
};
const struct process_command *process_command(void);

#endif
