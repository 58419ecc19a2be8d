#include "profiler/sampling/fault_watch.h"

#include "profiler/base/signal_chain.h"
#include "profiler/sampling/timer_signal.h"

#include <stdatomic.h>

FAST_THREAD_LOCAL volatile struct fault thread_fault;

static struct {
    atomic_flag has_started;
    void (*on_handling)(bool is_handling);
    struct sigaction on_bad_address; /* the runtime's handlers */
    struct sigaction on_bad_division;
} watch = {.has_started = ATOMIC_FLAG_INIT};

/* Mono changes the registers in CONTEXT, so that the thread resumes in a function further down the
 * stack. Where return addresses are pushed, it pushes that of the fault. */
static void note_made_up_call(const void *context)
{
    uintptr_t link_register;
    struct arch_frame resumed = arch_interrupted_frame(context, &link_register);
    thread_fault.made_up_sp = resumed.sp;
    if (resumed.pc == thread_fault.at.pc)
        thread_fault.made_up_pc = 0;
    else if (link_register)
        thread_fault.made_up_pc = arch_return_address(link_register);
}

static void on_fault(int number, siginfo_t *info, void *context)
{
    struct fault fault;
    fault.at = arch_interrupted_frame(context, &fault.link_register);
    fault.made_up_pc = fault.at.pc; /* .NET's frame leads straight to the one that faulted */
    fault.made_up_sp = fault.at.sp;
    thread_fault = fault;
    if (watch.on_handling)
        watch.on_handling(true);
    signal_chain_pass_on(number == SIGSEGV ? &watch.on_bad_address : &watch.on_bad_division, number,
                         info, context);
    if (watch.on_handling)
        watch.on_handling(false);
    note_made_up_call(context);
}

void fault_watch_start(void (*on_handling)(bool is_handling))
{
    if (atomic_flag_test_and_set(&watch.has_started))
        return;
    watch.on_handling = on_handling;
    sigset_t held_back = timer_signal_set();
    signal_chain_install(SIGSEGV, on_fault, &held_back, &watch.on_bad_address);
    signal_chain_install(SIGFPE, on_fault, &held_back, &watch.on_bad_division);
}
