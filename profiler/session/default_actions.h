/* A handler that stands in for the default action of some signals, without the program seeing it.
 *
 * Runtimes and libraries ask whether a signal has a handler, call the one that they replace, and
 * end by restoring the default and sending the signal again. A handler of ours in plain view would
 * change what they do. So their calls of sigaction() and signal() come here: they are told of the
 * default where our handler is, and get our handler where they ask for the default. That covers the
 * runtime, the executable, and each library that the runtime looks up a function in. */
#ifndef PROFILER_SESSION_DEFAULT_ACTIONS_H
#define PROFILER_SESSION_DEFAULT_ACTIONS_H

#include <signal.h>

/* Once. RUNTIME_CODE is any address in the runtime's own library. HANDLER runs only where the
 * default action would have, and never in a child. */
void default_actions_take_over(const sigset_t *signals, void (*handler)(int number),
                               const void *runtime_code);

#endif
