/* Keeps samples whole while a runtime turns a fault into an exception, such as a
 * NullReferenceException.
 *
 * The runtime's handler starts on the signal stack, where a sample would find no callers, so
 * samples wait until it has left that. It goes on below a made-up frame on the thread's own stack.
 * A walk gets from there to the method that faulted by what is noted here. */
#ifndef PROFILER_SAMPLING_FAULT_WATCH_H
#define PROFILER_SAMPLING_FAULT_WATCH_H

#include "arch/arch.h"
#include "profiler/base/attributes.h"

struct fault {
    struct arch_frame at;
    uintptr_t link_register;
    uintptr_t made_up_pc; /* where the runtime's handling seems to be called from */
    uintptr_t made_up_sp;
};

/* The thread's latest, which may be long over. */
extern INTERNAL FAST_THREAD_LOCAL volatile struct fault thread_fault;

/* Puts a handler in front of the runtime's for SIGSEGV and SIGFPE, once. Call it when those are in
 * place. ON_HANDLING may be null. It gets true before the runtime's handler runs, and false if that
 * returns. Whoever sees it end in another way must call timer_signal_block(false). */
void fault_watch_start(void (*on_handling)(bool is_handling));

#endif
