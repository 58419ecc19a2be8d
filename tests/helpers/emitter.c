/* emitter OPTIONS STEP...: a host that offers an exact number of events through logprof.h.
 *
 *   NUMBER   that many spans with names that do not compress, which are two events each
 *   wait     prints "waiting", and reads a line
 *   fork, raw-fork   a child does the same as 1000 would, and exits; by fork() or by the system
 * call close    closes every descriptor above 2, and opens a file of its own in their place crowd
 * opens 1500 descriptors; this must be the first step, and comes before the start kill     ends by
 * SIGKILL
 *
 * With `nodefaults` there are two more events, for the process and its thread. It prints "finished"
 * and exits with 42. */
#include "profiler/logprof.h"

#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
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
static void emit_in_child(int raw)
{
    int swapped = strcmp(ARCH_NAME, "s390x") == 0;
    long child =
        raw ? syscall(SYS_clone, swapped ? 0 : SIGCHLD, swapped ? SIGCHLD : 0, 0, 0, 0) : fork();
    if (child == 0) {
        emit(1000);
        exit(0);
    }
    int status = 1;
    waitpid((pid_t)child, &status, 0);
    if (status != 0)
        puts("the child failed");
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
    for (int i = 2; i < argc; i++)
        take_step(argv[i]);
    puts("finished");
    return 42;
}
