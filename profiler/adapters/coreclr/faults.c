#include "profiler/adapters/coreclr/faults.h"

#include "profiler/base/attributes.h"
#include "profiler/base/signal_chain.h"
#include "profiler/sampling/timer_signal.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 128 << 10 /* with a page that guards it */
};

static struct {
    atomic_bool is_on;
    struct sigaction runtime_action;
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

void faults_keep_samples_out(void)
{
    faults.is_on = signal_chain_install(SIGSEGV, on_fault, &faults.runtime_action);
}

/* The C library's hook for the destructors of C++'s thread-local objects. They run before those of
 * pthread keys, from one of which the runtime frees its own signal stack. */
int __cxa_thread_atexit_impl(void (*destructor)(void *), void *object, void *library);
extern INTERNAL void *__dso_handle;

struct replaced_stack {
    stack_t earlier;
    void *memory;
};

/* The runtime frees its signal stack only if it finds that one in place. */
static void restore_signal_stack(void *replaced_stack)
{
    struct replaced_stack *replaced = replaced_stack;
    stack_t current;
    bool is_in_place = sigaltstack(NULL, &current) == 0 && current.ss_sp == replaced->memory;
    /* This fails if a handler on our stack has called exit(). The stack must then stay. */
    if (!is_in_place || sigaltstack(&replaced->earlier, NULL) == 0)
        munmap(replaced->memory, SIGNAL_STACK_SIZE);
    free(replaced);
}

void faults_enlarge_signal_stack(void)
{
    stack_t earlier;
    if (!faults.is_on || sigaltstack(NULL, &earlier) != 0 || earlier.ss_size >= SIGNAL_STACK_SIZE)
        return;
    struct replaced_stack *replaced = malloc(sizeof *replaced);
    void *memory = mmap(NULL, SIGNAL_STACK_SIZE, PROT_READ | PROT_WRITE,
                        MAP_PRIVATE | MAP_ANONYMOUS | MAP_STACK, -1, 0);
    if (!replaced || memory == MAP_FAILED) {
        if (memory != MAP_FAILED)
            munmap(memory, SIGNAL_STACK_SIZE);
        free(replaced);
        return;
    }
    *replaced = (struct replaced_stack){earlier, memory};
    mprotect(memory, (size_t)getpagesize(), PROT_NONE);
    __cxa_thread_atexit_impl(restore_signal_stack, replaced, &__dso_handle);
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}
