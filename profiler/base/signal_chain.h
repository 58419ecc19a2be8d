/* For a handler of ours that stands in front of another one. */
#ifndef PROFILER_BASE_SIGNAL_CHAIN_H
#define PROFILER_BASE_SIGNAL_CHAIN_H

#include <signal.h>
#include <stdbool.h>

typedef void signal_handler(int number, siginfo_t *info, void *context);

/* Installs HANDLER with the mask and flags of what it replaces, which it puts in EARLIER. The
 * signals in HELD_BACK, which may be null, are added to that mask. */
bool signal_chain_install(int number, signal_handler *handler, const sigset_t *held_back,
                          struct sigaction *earlier);

/* Does with a signal what EARLIER would have. For signals whose default ends the process. */
void signal_chain_pass_on(const struct sigaction *earlier, int number, siginfo_t *info,
                          void *context);

/* Ends the process as a signal without a handler does. It returns only in the first process of a
 * container, which the kernel spares. */
void signal_take_default_action(int number);

#endif
