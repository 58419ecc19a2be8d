/* A library for NativeFrames.cs. It is built several times, each with another name for WORK. */
#include <signal.h>
#include <sys/mman.h>
#include <time.h>

#ifndef WORK
#define WORK work
#endif

void WORK(int milliseconds);
void work_in_handler(int milliseconds);

/* Whatever looks through the library's data must not touch this. */
static _Alignas(65536) char guard_page[65536] = {1};

__attribute__((constructor)) static void protect_guard_page(void)
{
    mprotect(guard_page, sizeof guard_page, PROT_NONE);
}

static long used_ms(void)
{
    struct timespec used;
    clock_gettime(CLOCK_THREAD_CPUTIME_ID, &used);
    return used.tv_sec * 1000 + used.tv_nsec / 1000000;
}

__attribute__((noinline)) void WORK(int milliseconds)
{
    for (long end = used_ms() + milliseconds; used_ms() < end;)
        for (volatile int i = 0; i < 20000; i++)
            continue;
}

static volatile sig_atomic_t wanted_ms;

static void on_signal(int number, siginfo_t *info, void *context)
{
    (void)number;
    (void)info;
    (void)context;
    WORK(wanted_ms);
}

void work_in_handler(int milliseconds)
{
    wanted_ms = milliseconds;
    sigaction(SIGWINCH, &(struct sigaction){.sa_sigaction = on_signal, .sa_flags = SA_SIGINFO},
              NULL);
    raise(SIGWINCH);
}
