/* For LD_PRELOAD into Mono: forces a race between the collector and a process that is ending.
 *
 * The main thread's tgkill(), with which the module stops another thread, lasts until a collector's
 * signal to suspend is on its way to the caller. That signal arrives as the call returns. The file
 * "collect" tells the program to start collecting, and the file "raced" says that this happened. */

#include <fcntl.h>
#include <signal.h>
#include <stdbool.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    WAIT_LIMIT_MS = 10000
};

static void touch(const char *name)
{
    close(open(name, O_CREAT | O_WRONLY | O_CLOEXEC, 0600));
}

/* Mono suspends threads with SIGPWR or a real-time signal, by its version. */
static bool is_suspension_pending(void)
{
    sigset_t pending;
    sigpending(&pending);
    for (int number = SIGRTMIN; number <= SIGRTMAX; number++)
        if (sigismember(&pending, number))
            return true;
    return sigismember(&pending, SIGPWR);
}

static void await_suspension(void)
{
    touch("collect");
    for (int waited_ms = 0; waited_ms < WAIT_LIMIT_MS && !is_suspension_pending(); waited_ms++)
        nanosleep(&(struct timespec){.tv_nsec = 1000000}, NULL);
    if (is_suspension_pending())
        touch("raced");
}

int tgkill(pid_t tgid, pid_t tid, int signal)
{
    sigset_t all;
    sigset_t before;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &before);
    if (gettid() == tgid)
        await_suspension();
    int result = (int)syscall(SYS_tgkill, tgid, tid, signal);
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return result;
}
