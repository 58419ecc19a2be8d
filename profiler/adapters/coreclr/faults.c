#include "profiler/adapters/coreclr/faults.h"

#include "profiler/base/attributes.h"
#include "profiler/base/signal_chain.h"
#include "profiler/base/thread_exit.h"
#include "profiler/sampling/timer_signal.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 128 << 10 /* with a page that guards it */
};

static struct {
    atomic_bool keeps_samples_out;
    struct sigaction on_bad_address; /* the runtime's handlers */
    struct sigaction on_bad_division;
} faults;

static FAST_THREAD_LOCAL bool is_handling_fault;
static FAST_THREAD_LOCAL struct arch_frame faulted;

static void end_fault(void)
{
    if (is_handling_fault && faults.keeps_samples_out)
        timer_signal_block(false);
    is_handling_fault = false;
}

void faults_note_throw(struct arch_frame *thrower)
{
    if (is_handling_fault) {
        *thrower = faulted;
        thrower->pc++; /* a walk takes it for a return address, and looks one byte back */
    }
    end_fault();
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    if (faults.keeps_samples_out)
        timer_signal_block(true);
    is_handling_fault = true;
    faulted = arch_interrupted_frame(context, &(uintptr_t){0});
    signal_chain_pass_on(number == SIGSEGV ? &faults.on_bad_address : &faults.on_bad_division,
                         number, info, context);
    end_fault();
}

void faults_listen(void)
{
    signal_chain_install(SIGSEGV, on_fault, &faults.on_bad_address);
    signal_chain_install(SIGFPE, on_fault, &faults.on_bad_division);
}

void faults_keep_samples_out(void)
{
    faults.keeps_samples_out = true;
}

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
    if (!faults.keeps_samples_out || sigaltstack(NULL, &earlier) != 0 ||
        earlier.ss_size >= SIGNAL_STACK_SIZE)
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
    thread_at_exit(restore_signal_stack, replaced);
    sigaltstack(&(stack_t){.ss_sp = memory, .ss_size = SIGNAL_STACK_SIZE}, NULL);
}
