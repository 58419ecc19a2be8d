/* What the kernel puts on a stack for a signal handler. Runtimes stop their threads from within
 * such handlers, so many samples lie beyond one. */
#ifndef PROFILER_SAMPLING_SIGNAL_FRAME_H
#define PROFILER_SAMPLING_SIGNAL_FRAME_H

#include "arch/arch.h"

/* All handlers return to one place, and find their context at one distance from there. Ours learns
 * both by calling this, with its ARCH_CALLER_FRAME(). It is async-signal-safe. */
void signal_frame_learn(struct arch_frame caller, const void *context);

/* Whether PC is where handlers return to. If so, the context lies OFFSET bytes up the stack. */
bool signal_frame_find(uintptr_t pc, size_t *offset);

#endif
