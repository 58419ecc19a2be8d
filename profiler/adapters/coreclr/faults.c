#include "profiler/adapters/coreclr/faults.h"

#include "profiler/base/attributes.h"
#include "profiler/base/signal_chain.h"
#include "profiler/sampling/timer_signal.h"

#include <pthread.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 128 << 10 /* with a page that guards it */
};

static struct {
    atomic_bool is_on;
    struct sigaction runtime_action;
    pthread_key_t signal_stack;
} faults;

static FAST_THREAD_LOCAL bool is_handling_fault;

static void end_fault(void)
{
    if (is_handling_fault)
        timer_signal_block(false);
    is_handling_fault = false;
}

void faults_note_throw(void)
{
    end_fault();
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    timer_signal_block(true);
    is_handling_fault = true;
    signal_chain_pass_on(&faults.runtime_action, number, info, context);
    end_fault();
}

static void free_signal_stack(void *memory)
{
    stack_t current;
    if (sigaltstack(NULL, &current) == 0 && current.ss_sp == memory)
        sigaltstack(&(stack_t){.ss_flags = SS_DISABLE}, NULL);
    munmap(memory, SIGNAL_STACK_SIZE);
}

void faults_keep_samples_out(void)
{
    faults.is_on = signal_chain_install(SIGSEGV, on_fault, &faults.runtime_action) &&
                   pthread_key_create(&faults.signal_stack, free_signal_stack) == 0;
}

void faults_enlarge_signal_stack(void)
{
    stack_t current;
    if (!faults.is_on || pthread_getspecific(faults.signal_stack) ||
        sigaltstack(NULL, &current) != 0 || current.ss_size >= SIGNAL_STACK_SIZE)
        return;
    void *memory = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (memory == MAP_FAILED)
        return;
    mprotect(memory, (size_t)getpagesize(), PROT_NONE);
    if (pthread_setspecific(faults.signal_stack, memory) == 0)
        sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
    else
        munmap(memory, SIGNAL_STACK_SIZE);
}
