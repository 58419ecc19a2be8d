#include "profiler/adapters/coreclr/faults.h"

#include "profiler/base/attributes.h"
#include "profiler/base/thread_exit.h"
#include "profiler/sampling/fault_watch.h"
#include "profiler/sampling/timer_signal.h"

#include <stdatomic.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    SIGNAL_STACK_SIZE = 128 << 10 /* with a page that guards it */
};

static atomic_bool expects_samples;
static FAST_THREAD_LOCAL bool is_handling_fault;

/* If a library has put its own handler in front, the mask of ours does not apply. */
static void on_handling(bool is_handling)
{
    if (is_handling)
        timer_signal_block(true);
    is_handling_fault = is_handling;
}

void faults_listen(void)
{
    fault_watch_start(on_handling);
}

void faults_note_throw(struct arch_frame *thrower)
{
    if (!is_handling_fault)
        return;
    *thrower = thread_fault.at;
    thrower->pc++; /* a walk takes it for a return address, and looks one byte back */
    is_handling_fault = false;
    timer_signal_block(false);
}

void faults_expect_samples(void)
{
    expects_samples = true;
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
    if (!expects_samples || sigaltstack(NULL, &earlier) != 0 ||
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
