/* A native library that does with signals and stacks what real ones do. Everyday.cs calls it. */

#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <unistd.h>

int has_default_action(int number);
int had_default_action_at_load(int number);
int has_default_action_in_iso_c(int number);
void count_free_signals(void);
int reset_counted_signals(void);
int sleep_and_count_interruptions(int ms);
int cancel_a_thread(void);

static struct sigaction earlier_fault_action;
static sigset_t defaults_at_load;
static sigset_t counted;
static volatile sig_atomic_t signal_count;

/* Like a crash reporter, it needs some stack and then lets the runtime have the fault. */
static void on_fault(int number, siginfo_t *info, void *context)
{
    volatile char notes[128];
    for (size_t i = 0; i < sizeof notes; i++)
        notes[i] = 0;
    earlier_fault_action.sa_sigaction(number, info, context);
    notes[0] = 1;
}

__attribute__((constructor)) static void watch_faults(void)
{
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO | SA_ONSTACK};
    sigaction(SIGSEGV, NULL, &earlier_fault_action);
    action.sa_flags |= earlier_fault_action.sa_flags;
    sigaction(SIGSEGV, &action, NULL);
}

int has_default_action(int number)
{
    struct sigaction action;
    return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_DFL;
}

__attribute__((constructor)) static void look_at_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        if (has_default_action(number))
            sigaddset(&defaults_at_load, number);
}

int had_default_action_at_load(int number)
{
    return sigismember(&defaults_at_load, number) == 1;
}

/* In strict ISO C, the C library's header gives signal() this name. */
int has_default_action_in_iso_c(int number)
{
    struct sigaction before;
    sigaction(number, NULL, &before);
    int is_default = __sysv_signal(number, SIG_IGN) == SIG_DFL;
    sigaction(number, &before, NULL);
    return is_default;
}

static void count_signal(int number)
{
    (void)number;
    signal_count++;
}

/* Takes SIGURG, SIGPROF and SIGVTALRM whoever has them, and every signal that nobody has. */
void count_free_signals(void)
{
    sigemptyset(&counted);
    for (int number = 1; number < NSIG; number++)
        if ((number == SIGURG || number == SIGPROF || number == SIGVTALRM ||
             has_default_action(number)) &&
            signal(number, count_signal) != SIG_ERR)
            sigaddset(&counted, number);
}

int reset_counted_signals(void)
{
    for (int number = 1; number < NSIG; number++)
        if (sigismember(&counted, number) == 1)
            signal(number, SIG_DFL);
    return signal_count;
}

/* A heap shot stops threads with a signal, as any collection may, so this holds those back. */
int sleep_and_count_interruptions(int ms)
{
    sigset_t runtime_signals;
    sigset_t before;
    sigemptyset(&runtime_signals);
    for (int number = SIGRTMIN; number < SIGRTMIN + 4; number++)
        sigaddset(&runtime_signals, number);
    pthread_sigmask(SIG_BLOCK, &runtime_signals, &before);
    int interruptions = 0;
    for (int slept = 0; slept < ms; slept += 20)
        interruptions += poll(NULL, 0, 20) < 0 && errno == EINTR;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return interruptions;
}

static void *sleep_for_ever(void *unused)
{
    for (;;)
        pause();
    return unused;
}

int cancel_a_thread(void)
{
    pthread_t thread;
    void *result = NULL;
    if (pthread_create(&thread, NULL, sleep_for_ever, NULL) == 0) {
        poll(NULL, 0, 10);
        pthread_cancel(thread);
        pthread_join(thread, &result);
    }
    return result == PTHREAD_CANCELED;
}
