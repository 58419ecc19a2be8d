/* The signal that the timers send.
 *
 * Any ordinary signal is the program's to take at any time, and it would then get ours. So this is
 * the one that the C library keeps for cancelling threads: a program cannot handle, reset, block or
 * wait for it. The library's own handler ignores what a timer sends, and we pass the rest on to it.
 * Its functions refuse the number, so these use the system calls. */
#ifndef PROFILER_SAMPLING_TIMER_SIGNAL_H
#define PROFILER_SAMPLING_TIMER_SIGNAL_H

#include <stdbool.h>

#include <signal.h>

/* ThreadSanitizer has to know of every handler, and so is given an ordinary signal. */
#ifdef __SANITIZE_THREAD__
#define TIMER_SIGNAL SIGPROF
#else
#define TIMER_SIGNAL 32
#endif

/* ON_TIMER gets the timer's value and the interrupted registers, with every signal held back. */
bool timer_signal_install(void (*on_timer)(void *value, void *context));

/* The C library installs its own handler at the first pthread_cancel(). This puts ours in front of
 * it again. */
void timer_signal_keep(void);

/* The set that holds only this signal. */
sigset_t timer_signal_set(void);

/* For the calling thread, in any context. */
void timer_signal_block(bool blocked);

#endif
