#include "profiler/base/cpu_waits.h"

#include "profiler/base/clock.h"
#include "profiler/base/helper_thread.h"
#include "profiler/base/process.h"

#include <dirent.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <unistd.h>

enum {
    THREAD_LIMIT = 1 << 15 /* only the part that is used takes up memory */
};

struct known_thread {
    pid_t tid;
    bool is_listed; /* in the current listing of /proc */
    bool has_ended;
    struct cpu_waits counted;
};

static struct {
    pthread_mutex_t lock;
    atomic_bool is_counting;
    struct cpu_waits sums;
    size_t count;
} waits = {.lock = PTHREAD_MUTEX_INITIALIZER};

static struct known_thread known[THREAD_LIMIT]; /* in the order of their ids */

/* The holder may have been stopped by a collector, or by a signal that ends the process. */
static bool lock(void)
{
    struct timespec deadline = clock_timespec(clock_ns(CLOCK_REALTIME) + 100 * NS_PER_MS);
    return pthread_mutex_timedlock(&waits.lock, &deadline) == 0;
}

/* Returns null if the table is full. New threads mostly have the highest id. */
static struct known_thread *find_or_add(pid_t tid)
{
    size_t low = 0;
    for (size_t high = waits.count; low < high;) {
        size_t middle = (low + high) / 2;
        if (known[middle].tid < tid)
            low = middle + 1;
        else
            high = middle;
    }
    if (low < waits.count && known[low].tid == tid)
        return &known[low];
    if (waits.count == THREAD_LIMIT)
        return NULL;
    memmove(&known[low + 1], &known[low], (waits.count++ - low) * sizeof *known);
    known[low] = (struct known_thread){.tid = tid};
    return &known[low];
}

/* The file has the time on a CPU, the time of waiting for one, and the count of turns. A kernel
 * that does not keep them has zeros there. */
static bool read_wait(pid_t tid, uint64_t *waited_ns)
{
    char text[80];
    if (!process_read_thread_file(tid, "schedstat", text, sizeof text))
        return false;
    char *rest = text + strcspn(text, " ");
    *waited_ns = strtoull(rest, &rest, 10);
    return strtoull(rest, NULL, 10) > 0;
}

static void count(struct known_thread *thread, struct cpu_waits now)
{
    if (now.cpu_ns < thread->counted.cpu_ns || now.waited_ns < thread->counted.waited_ns)
        thread->counted = (struct cpu_waits){0}; /* its id has gone to a new thread */
    waits.sums.cpu_ns += now.cpu_ns - thread->counted.cpu_ns;
    waits.sums.waited_ns += now.waited_ns - thread->counted.waited_ns;
    thread->counted = now;
}

/* The kernel adds a wait when the thread gets its CPU, so the file of a thread whose clock stands
 * still has not changed. The clock is far cheaper to read. */
static void look_at(pid_t tid, bool with_helpers)
{
    struct known_thread *thread = find_or_add(tid);
    if (!thread)
        return;
    thread->is_listed = true;
    if (thread->has_ended || (!with_helpers && helper_thread_may_have_id(tid)))
        return;
    struct cpu_waits now = {.cpu_ns = clock_ns(clock_of_thread(tid))};
    if (now.cpu_ns && now.cpu_ns != thread->counted.cpu_ns && read_wait(tid, &now.waited_ns))
        count(thread, now);
}

/* A listing can skip a thread while others end. If that one were forgotten, its whole life would
 * be counted again. */
static void forget_ended_threads(void)
{
    size_t kept = 0;
    for (size_t i = 0; i < waits.count; i++) {
        struct known_thread thread = known[i];
        if (!thread.is_listed && clock_ns(clock_of_thread(thread.tid)) == 0)
            continue;
        thread.is_listed = thread.has_ended = false;
        known[kept++] = thread;
    }
    waits.count = kept;
}

/* opendir() would call malloc. */
static bool look_at_all(bool with_helpers)
{
    int tasks = open("/proc/self/task", O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (tasks < 0)
        return false;
    _Alignas(struct dirent64) char entries[4096];
    for (long size; (size = syscall(SYS_getdents64, tasks, entries, sizeof entries)) > 0;)
        for (long at = 0; at < size;) {
            const struct dirent64 *entry = (const void *)(entries + at);
            if (entry->d_name[0] != '.')
                look_at((pid_t)strtol(entry->d_name, NULL, 10), with_helpers);
            at += entry->d_reclen;
        }
    close(tasks);
    forget_ended_threads();
    return true;
}

/* While a helper thread is being created, every thread passes for one, and would have no start. */
void cpu_waits_start(void)
{
    uint64_t waited_ns;
    if (!read_wait(gettid(), &waited_ns) || !lock())
        return;
    waits.count = 0;
    waits.is_counting = look_at_all(true);
    waits.sums = (struct cpu_waits){0};
    pthread_mutex_unlock(&waits.lock);
}

void cpu_waits_stop(void)
{
    waits.is_counting = false;
}

bool cpu_waits_take(struct cpu_waits *sums)
{
    if (!waits.is_counting || !lock())
        return false;
    bool is_known = look_at_all(false);
    if (is_known) {
        *sums = waits.sums;
        waits.sums = (struct cpu_waits){0};
    }
    pthread_mutex_unlock(&waits.lock);
    return is_known;
}

/* To read the file would add a tenth to the cost of a thread that does next to nothing. A pending
 * pthread_cancel() must not act in open(). */
void cpu_waits_note_thread_end(void)
{
    if (!waits.is_counting || !lock())
        return;
    struct known_thread *thread = find_or_add(gettid());
    if (thread) {
        if (thread->has_ended)
            thread->counted = (struct cpu_waits){0}; /* that was another thread with this id */
        struct cpu_waits now = {clock_ns(CLOCK_THREAD_CPUTIME_ID), thread->counted.waited_ns};
        int cancel_state;
        pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &cancel_state);
        if (now.cpu_ns >= NS_PER_MS)
            read_wait(thread->tid, &now.waited_ns);
        pthread_setcancelstate(cancel_state, NULL);
        count(thread, now);
        thread->has_ended = true;
    }
    pthread_mutex_unlock(&waits.lock);
}
