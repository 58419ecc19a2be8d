/* emitter OPTIONS STEP...: a host that offers an exact number of events through logprof.h.
 *
 *   NUMBER   that many spans with names that do not compress, which are two events each
 *   wait     prints "waiting", and reads a line
 *   fork     a child does the same as 1000 would, and exits
 *   raw-fork the same, by the system call
 *   orphan   leaves a child, made by the system call, that ends when it has read a line
 *   close    closes every descriptor above 2, and opens a file of its own in their place
 *   crowd    opens 1500 descriptors; this must be the first step, and comes before the start
 *   threads  starts 300 threads, with long names, that sleep after one span
 *   late     a thread called latecomer has its first event after two seconds of CPU time
 *   nobody   becomes the user 65534
 *   pause    sleeps 150 ms
 *   exec     starts again in the same process, with the remaining steps
 *   kill     ends by SIGKILL
 *
 * With `nodefaults` there are two more events, for the process and its thread. It prints "finished"
 * and exits with 42. */
#include "include/logprof.h"

#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

static void emit(long count)
{
    static uint64_t state = 1;
    for (long i = 0; i < count; i++) {
        char name[24];
        state = state * 6364136223846793005U + 1442695040888963407U;
        snprintf(name, sizeof name, "%04x", (unsigned)(state >> 52));
        logprof_span_begin(name);
        logprof_span_end();
    }
}

/* s390x has the first two arguments of clone the other way round. */
static long raw_fork(void)
{
    int swapped = strcmp(ARCH_NAME, "s390x") == 0;
    return syscall(SYS_clone, swapped ? 0 : SIGCHLD, swapped ? SIGCHLD : 0, 0, 0, 0);
}

static void emit_in_child(int raw)
{
    long child = raw ? raw_fork() : fork();
    if (child == 0) {
        emit(1000);
        exit(0);
    }
    int status = 1;
    waitpid((pid_t)child, &status, 0);
    if (status != 0)
        puts("the child failed");
}

static void *emit_and_sleep(void *done)
{
    char name[40];
    unsigned long long id = (unsigned)gettid();
    snprintf(name, sizeof name, "%016llx%016llx", id * 0x9E3779B97F4A7C15ULL,
             id * 0xC2B2AE3D27D4EB4FULL);
    logprof_define_thread(name);
    emit(1);
    sem_post(done);
    pause();
    return NULL;
}

static void start_threads(void)
{
    static sem_t done;
    sem_init(&done, 0, 0);
    pthread_t thread;
    for (int i = 0; i < 300 && pthread_create(&thread, NULL, emit_and_sleep, &done) == 0; i++)
        sem_wait(&done);
}

static void *spin_and_emit(void *unused)
{
    for (clock_t end = clock() + 2 * CLOCKS_PER_SEC; clock() < end;)
        continue;
    logprof_define_thread("latecomer");
    return unused;
}

static void run_latecomer(void)
{
    pthread_t thread;
    if (pthread_create(&thread, NULL, spin_and_emit, NULL) == 0)
        pthread_join(thread, NULL);
}

static void take_step(const char *step)
{
    if (strcmp(step, "wait") == 0) {
        puts("waiting");
        fflush(stdout);
        getchar();
    } else if (strstr(step, "fork")) {
        emit_in_child(step[0] == 'r');
    } else if (strcmp(step, "close") == 0) {
        for (int fd = 3; fd < 64; fd++)
            close(fd);
        for (int fd = 3; fd < 8; fd++)
            open("own-file", O_WRONLY | O_CREAT, 0600);
    } else if (strcmp(step, "orphan") == 0) {
        if (raw_fork() == 0)
            _exit(getchar() == EOF);
    } else if (strcmp(step, "threads") == 0) {
        start_threads();
    } else if (strcmp(step, "late") == 0) {
        run_latecomer();
    } else if (strcmp(step, "nobody") == 0) {
        if (setuid(65534) != 0)
            abort();
    } else if (strcmp(step, "pause") == 0) {
        usleep(150000);
    } else if (strcmp(step, "kill") == 0) {
        raise(SIGKILL);
    } else {
        emit(strtol(step, NULL, 10));
    }
}

int main(int argc, char **argv)
{
    for (int i = 0; argc > 2 && strcmp(argv[2], "crowd") == 0 && i < 1500; i++)
        if (open("/dev/null", O_RDONLY) < 0)
            return 1;
    logprof_start("emitter", argv[1]);
    for (int i = 2; i < argc; i++) {
        if (strcmp(argv[i], "exec") == 0) {
            argv[i] = argv[1];
            argv[i - 1] = argv[0];
            execv(argv[0], argv + i - 1);
        }
        take_step(argv[i]);
    }
    puts("finished");
    return 42;
}
