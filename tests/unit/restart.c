/* Recordings that start, stop and start again through logprof.h, while other threads keep
 * reporting. The threads count what they report, and that is what the logs are compared with. */
#include "decoder/readers/read_log.h"
#include "include/logprof.h"

#include <fcntl.h>
#include <glib/gstdio.h>
#include <malloc.h>
#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#if defined __SANITIZE_ADDRESS__ || defined __SANITIZE_THREAD__
#define IS_SANITIZED TRUE
#else
#define IS_SANITIZED FALSE
#endif

enum {
    BUSY_THREADS = 3,
    WARM_UP_ROUNDS = 50,
    ROUNDS = 1000,
    SLOW_ROUNDS = 100,
};

static const char *const option_sets[] = {
    "alloc",
    "alloc,calls,sample=2000",
    "nodefaults,alloc,sample-real=1000,label=set=wall",
    "alloc,calls=precise,control,rotate=1G",
    "nodefaults,alloc,maxframes=1",
};

static char *folder;
static logprof_class *counted_class;
static logprof_class *noise_class;
static logprof_method *method;

static gboolean is_emulated(void)
{
    const char *emulator = g_getenv("EMULATOR");
    return emulator && *emulator;
}

static struct logprof_definition named(const char *name)
{
    return (struct logprof_definition){.size = sizeof(struct logprof_definition), .name = name};
}

static void start(const char *options, const char *path)
{
    char message[256];
    g_autofree char *all = g_strdup_printf("%s,output='%s'", options, path);
    enum logprof_status status = logprof_try_start("test", all, message, sizeof message);
    g_assert_cmpstr(message, ==, "");
    g_assert_cmpint(status, ==, LOGPROF_OK);
}

/* What a log holds. */
struct contents {
    guint64 counted;
    guint64 noise;
    guint64 deepest_counted; /* frames in the stack of a counted allocation */
    guint64 named_threads;   /* those called "sleeper" */
};

static void count_event(const struct event *event, gpointer data)
{
    struct contents *contents = data;
    if (event->code != EVENT_alloc_sized)
        return;
    const struct site *site = event->as.alloc_sized.site;
    if (!g_str_equal(site->class->name, "Counted")) {
        contents->noise++;
        return;
    }
    contents->counted++;
    contents->deepest_counted = MAX(contents->deepest_counted, site->stack->depth);
}

/* The log must be whole. This removes it. */
static struct contents read_contents(const char *path)
{
    struct contents contents = {0};
    struct catalog *catalog = catalog_new();
    g_autoptr(GError) error = NULL;
    struct recording *recording = read_named_log(
        path, &(struct reading){.catalog = catalog, .sink = {count_event, &contents}}, &error);
    g_assert_no_error(error);
    if (!recording_is_complete(recording))
        g_error("%s: %s", path, (const char *)g_ptr_array_index(recording->problems, 0));
    for (guint i = 0; i < recording->threads->len; i++) {
        const struct thread *thread = g_ptr_array_index(recording->threads, i);
        if (g_strcmp0(thread->name, "sleeper") == 0)
            contents.named_threads++;
    }
    recording_free(recording);
    catalog_free(catalog);
    g_assert_cmpint(g_unlink(path), ==, 0);
    return contents;
}

/* The busy threads */

static struct {
    atomic_bool should_end;
    atomic_uint round; /* announced once its recording runs */
    atomic_uint threads_done;
    atomic_ullong noise_begun;
    atomic_ullong noise_finished;
} load;

static guint counted_in_round(guint round)
{
    return 20 + round % 7;
}

static void make_noise(void)
{
    load.noise_begun++;
    logprof_enter(method);
    logprof_allocation(noise_class, 24);
    logprof_leave(method);
    load.noise_finished++;
}

/* Noise goes on through every start and stop. Counted allocations fall within a recording. */
static void *run_busy(void *first_round)
{
    for (guint seen = GPOINTER_TO_UINT(first_round); !load.should_end; sched_yield()) {
        for (int i = 0; i < 200; i++)
            make_noise();
        guint round = load.round;
        if (round == seen)
            continue;
        seen = round;
        for (guint i = 0; i < counted_in_round(round); i++)
            logprof_allocation(counted_class, 8);
        load.threads_done++;
    }
    return NULL;
}

static void *run_briefly(void *unused)
{
    make_noise();
    return unused;
}

/* Threads begin and end at any point of a start or a stop, too. */
static void *run_brief_threads(void *unused)
{
    while (!load.should_end) {
        pthread_t thread;
        g_assert_cmpint(pthread_create(&thread, NULL, run_briefly, NULL), ==, 0);
        pthread_join(thread, NULL);
    }
    return unused;
}

struct noise_bounds {
    guint64 least; /* what lay wholly within the recording */
    guint64 most;  /* what overlapped its start, itself or its stop */
};

static char *path_of_round(guint round)
{
    return g_strdup_printf("%s/%u.logprof", folder, round);
}

static struct noise_bounds record_round(guint round)
{
    g_autofree char *path = path_of_round(round);
    guint64 finished_before = load.noise_finished;
    start(option_sets[round % G_N_ELEMENTS(option_sets)], path);
    guint64 begun_at_start = load.noise_begun;
    load.threads_done = 0;
    load.round = round;
    while (load.threads_done < BUSY_THREADS)
        g_usleep(200);
    guint64 finished_at_stop = load.noise_finished;
    logprof_stop();
    return (struct noise_bounds){finished_at_stop - MIN(begun_at_start, finished_at_stop),
                                 load.noise_begun - finished_before};
}

static void record_rounds(guint first, guint last, struct noise_bounds *bounds)
{
    pthread_t threads[BUSY_THREADS + 1];
    load.should_end = false;
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        g_assert_cmpint(pthread_create(&threads[i], NULL,
                                       i < BUSY_THREADS ? run_busy : run_brief_threads,
                                       GUINT_TO_POINTER(first - 1)),
                        ==, 0);
    for (guint round = first; round <= last; round++)
        bounds[round] = record_round(round);
    load.should_end = true;
    for (gsize i = 0; i < G_N_ELEMENTS(threads); i++)
        pthread_join(threads[i], NULL);
}

/* What the process holds */

static gint64 count_entries(const char *path)
{
    g_autoptr(GDir) entries = g_dir_open(path, 0, NULL);
    gint64 count = 0;
    while (g_dir_read_name(entries))
        count++;
    return count;
}

/* The kernel lists a thread for a moment after it was joined. */
static gint64 count_threads(gint64 expected)
{
    gint64 deadline_us = g_get_monotonic_time() + 30 * G_TIME_SPAN_SECOND;
    while (count_entries("/proc/self/task") != expected && g_get_monotonic_time() < deadline_us)
        g_usleep(1000);
    return count_entries("/proc/self/task");
}

struct usage {
    gint64 mapped_bytes;
    gint64 resident_bytes;
    gint64 malloc_bytes;
    gint64 descriptors;
};

static struct usage measure_usage(void)
{
    g_autofree char *pages = NULL;
    g_assert_true(g_file_get_contents("/proc/self/statm", &pages, NULL, NULL));
    g_auto(GStrv) counts = g_strsplit(pages, " ", -1);
    struct mallinfo2 heap = mallinfo2();
    return (struct usage){.mapped_bytes = g_ascii_strtoll(counts[0], NULL, 10) * getpagesize(),
                          .resident_bytes = g_ascii_strtoll(counts[1], NULL, 10) * getpagesize(),
                          .malloc_bytes = (gint64)(heap.uordblks + heap.hblkhd),
                          .descriptors = count_entries("/proc/self/fd")};
}

static struct {
    guint rounds;
    struct noise_bounds *bounds; /* by round */
    gint64 threads_before;
    struct usage before;
    struct usage after;
} marathon;

/* The first rounds fill the C library's caches of stacks and memory. */
static void run_marathon(void)
{
    if (marathon.rounds)
        return;
    gboolean is_slow = is_emulated() || (IS_SANITIZED && g_getenv("QUICK"));
    marathon.rounds = WARM_UP_ROUNDS + (is_slow ? SLOW_ROUNDS : ROUNDS);
    marathon.bounds = g_new0(struct noise_bounds, marathon.rounds + 1);
    marathon.threads_before = count_entries("/proc/self/task");
    record_rounds(1, WARM_UP_ROUNDS, marathon.bounds);
    marathon.before = measure_usage();
    record_rounds(WARM_UP_ROUNDS + 1, marathon.rounds, marathon.bounds);
    marathon.after = measure_usage();
}

static void test_counts(void)
{
    run_marathon();
    for (guint round = 1; round <= marathon.rounds; round++) {
        g_autofree char *path = path_of_round(round);
        struct contents contents = read_contents(path);
        g_assert_cmpuint(contents.counted, ==, BUSY_THREADS * counted_in_round(round));
        g_assert_cmpuint(contents.noise, >=, marathon.bounds[round].least);
        g_assert_cmpuint(contents.noise, <=, marathon.bounds[round].most);
    }
}

static void test_threads(void)
{
    run_marathon();
    g_assert_cmpint(count_threads(marathon.threads_before), ==, marathon.threads_before);
}

static void test_descriptors(void)
{
    run_marathon();
    g_assert_cmpint(marathon.after.descriptors, ==, marathon.before.descriptors);
}

/* The limits are half of what the least possible leak would come to: a page, or malloc's smallest
 * block, in every round. */
static void test_memory(void)
{
    if (IS_SANITIZED || is_emulated()) {
        g_test_skip("the memory of a sanitizer or an emulator would be counted too");
        return;
    }
    run_marathon();
    gint64 mapped = marathon.after.mapped_bytes - marathon.before.mapped_bytes;
    gint64 resident = marathon.after.resident_bytes - marathon.before.resident_bytes;
    gint64 allocated = marathon.after.malloc_bytes - marathon.before.malloc_bytes;
    g_test_message("growth in bytes: %" G_GINT64_FORMAT " mapped, %" G_GINT64_FORMAT
                   " resident, %" G_GINT64_FORMAT " from malloc",
                   mapped, resident, allocated);
    g_assert_cmpint(mapped, <, ROUNDS * 4096 / 2);
    g_assert_cmpint(resident, <, ROUNDS * 4096 / 2);
    g_assert_cmpint(allocated, <, ROUNDS * 32 / 2);
}

/* Single restarts */

static void test_failed_start(void)
{
    g_autofree char *path = g_build_filename(folder, "after-failure.logprof", NULL);
    g_autofree char *options = g_strdup_printf("control,output='%s/missing/log'", folder);
    gint64 descriptors = count_entries("/proc/self/fd");
    char message[256];
    g_assert_cmpint(logprof_try_start("test", options, message, sizeof message), ==,
                    LOGPROF_FAILED);
    g_assert_nonnull(strstr(message, "missing/log: No such file or directory"));
    g_assert_cmpuint(logprof_recording(), ==, 0);
    g_assert_cmpint(count_entries("/proc/self/fd"), ==, descriptors);
    g_assert_cmpint(logprof_try_start("test", "aloc", message, sizeof message), ==,
                    LOGPROF_BAD_OPTIONS);
    g_assert_nonnull(strstr(message, "unknown option 'aloc'"));
    g_assert_cmpint(logprof_try_start("test", "help", NULL, 0), ==, LOGPROF_BAD_OPTIONS);

    start("alloc", path);
    logprof_allocation(counted_class, 8);
    logprof_stop();
    g_assert_cmpuint(read_contents(path).counted, ==, 1);
}

/* The method is released between the recordings, so a call of it that stayed open would be read
 * after it was freed. */
static void test_open_calls(void)
{
    g_autofree char *path = g_build_filename(folder, "calls.logprof", NULL);
    struct logprof_definition definition = named("Outer");
    logprof_method *outer = logprof_define_method(&definition);
    start("alloc,calls", path);
    logprof_enter(outer);
    logprof_enter(method);
    logprof_allocation(counted_class, 8);
    logprof_stop();
    g_assert_cmpuint(read_contents(path).deepest_counted, ==, 2);
    logprof_leave(outer);
    logprof_release_method(outer);

    start("alloc,calls", path);
    logprof_allocation(counted_class, 8);
    logprof_enter(method);
    logprof_allocation(counted_class, 8);
    logprof_leave(method);
    logprof_stop();
    g_assert_cmpuint(read_contents(path).deepest_counted, ==, 1);
}

static pthread_barrier_t sleeper_turn;

static void *run_sleeper(void *unused)
{
    logprof_allocation(counted_class, 8);
    pthread_barrier_wait(&sleeper_turn);
    pthread_barrier_wait(&sleeper_turn);
    logprof_define_thread("sleeper");
    pthread_barrier_wait(&sleeper_turn);
    pthread_barrier_wait(&sleeper_turn);
    logprof_allocation(counted_class, 8);
    return unused;
}

/* The thread holds a buffer of the first recording all through the second. */
static void test_sleeping_thread(void)
{
    g_autofree char *path = g_build_filename(folder, "sleeper.logprof", NULL);
    pthread_t thread;
    pthread_barrier_init(&sleeper_turn, NULL, 2);
    start("alloc", path);
    g_assert_cmpint(pthread_create(&thread, NULL, run_sleeper, NULL), ==, 0);
    pthread_barrier_wait(&sleeper_turn);
    logprof_stop();
    g_assert_cmpuint(read_contents(path).counted, ==, 1);
    pthread_barrier_wait(&sleeper_turn);
    pthread_barrier_wait(&sleeper_turn);

    start("alloc", path);
    logprof_stop();
    struct contents second = read_contents(path);
    g_assert_cmpuint(second.counted, ==, 0);
    g_assert_cmpuint(second.named_threads, ==, 1);

    start("alloc", path);
    pthread_barrier_wait(&sleeper_turn);
    pthread_join(thread, NULL);
    logprof_stop();
    g_assert_cmpuint(read_contents(path).counted, ==, 1);
}

/* A thread that kept its gap from the first interval would most likely give no sample at all. */
static void count_sample(const struct event *event, gpointer samples)
{
    if (event->code == EVENT_alloc_sample)
        ++*(guint *)samples;
}

static void test_sampling_interval(void)
{
    g_autofree char *path = g_build_filename(folder, "sampled.logprof", NULL);
    start("alloc-sample=3G", path);
    logprof_allocation(counted_class, 8);
    logprof_stop();
    start("alloc-sample=1", path);
    for (int i = 0; i < 100; i++)
        logprof_allocation(counted_class, 1000);
    logprof_stop();

    guint samples = 0;
    struct catalog *catalog = catalog_new();
    recording_free(read_named_log(
        path, &(struct reading){.catalog = catalog, .sink = {count_sample, &samples}}, NULL));
    catalog_free(catalog);
    g_unlink(path);
    g_assert_cmpuint(samples, ==, 100);
}

static void test_forked_child(void)
{
    g_autofree char *path = g_build_filename(folder, "parent.logprof", NULL);
    start("alloc", path);
    logprof_stop();
    g_unlink(path);
    pid_t child = fork();
    if (child == 0) {
        char message[256];
        enum logprof_status status =
            logprof_try_start("child", "output=/dev/null", message, sizeof message);
        _exit(status == LOGPROF_FAILED && strstr(message, "forked child") ? 0 : 1);
    }
    int status;
    g_assert_cmpint(waitpid(child, &status, 0), ==, child);
    g_assert_cmpint(status, ==, 0);
}

static void drain(int fd)
{
    char bytes[4096];
    fcntl(fd, F_SETFL, 0);
    while (read(fd, bytes, sizeof bytes) > 0)
        continue;
}

/* The pipe is full before the recording starts, so the writer can write nothing. */
static void test_stalled_writer(void)
{
    g_autofree char *fifo = g_build_filename(folder, "fifo", NULL);
    g_autofree char *path = g_build_filename(folder, "after-stall.logprof", NULL);
    g_assert_cmpint(mkfifo(fifo, 0600), ==, 0);
    int reader = open(fifo, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    int filler = open(fifo, O_WRONLY | O_NONBLOCK | O_CLOEXEC);
    while (write(filler, "", 1) == 1)
        continue;
    close(filler);
    start("nodefaults", fifo);
    logprof_stop();

    char message[256];
    g_autofree char *options = g_strdup_printf("alloc,output='%s'", path);
    g_assert_cmpint(logprof_try_start("test", options, message, sizeof message), ==,
                    LOGPROF_FAILED);
    g_assert_nonnull(strstr(message, "writer is still at work"));
    drain(reader);
    close(reader);
    g_unlink(fifo);

    start("alloc", path);
    logprof_allocation(counted_class, 8);
    logprof_stop();
    g_assert_cmpuint(read_contents(path).counted, ==, 1);
}

/* The C library keeps stacks and arenas for reuse, as many as were ever in use at once. With small
 * stacks and one arena, that stays far below what the test of memory allows. */
static void limit_library_caches(void)
{
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, 192 << 10);
    if (!IS_SANITIZED) {
        pthread_setattr_default_np(&attributes);
        mallopt(M_ARENA_MAX, 1);
        mallopt(M_MMAP_THRESHOLD, 128 << 10);
    }
    pthread_attr_destroy(&attributes);
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    limit_library_caches();
    folder = g_dir_make_tmp(NULL, NULL);
    struct logprof_definition definitions[] = {named("Counted"), named("Noise"), named("Work")};
    counted_class = logprof_define_class(&definitions[0]);
    noise_class = logprof_define_class(&definitions[1]);
    method = logprof_define_method(&definitions[2]);

    g_test_add_func("/restart/a-failed-start-says-why-and-leaves-nothing", test_failed_start);
    g_test_add_func("/restart/open-calls-are-forgotten", test_open_calls);
    g_test_add_func("/restart/a-sleeping-thread-keeps-its-name-and-reports-again",
                    test_sleeping_thread);
    g_test_add_func("/restart/a-new-sampling-interval-holds-at-once", test_sampling_interval);
    g_test_add_func("/restart/a-forked-child-is-refused", test_forked_child);
    g_test_add_func("/restart/many/each-log-has-exact-counts", test_counts);
    g_test_add_func("/restart/many/no-thread-is-left", test_threads);
    g_test_add_func("/restart/many/no-descriptor-is-left", test_descriptors);
    g_test_add_func("/restart/many/memory-does-not-grow", test_memory);
    g_test_add_func("/restart/stall/the-next-start-waits-for-the-writer", test_stalled_writer);
    int status = g_test_run();
    g_rmdir(folder);
    return status;
}
