/* As libunwind sets itself up, it calls mincore(), for which systemd's @system-service kills the
 * process, and it opens a pipe, which may take the place of a standard descriptor that is closed.
 */
#ifndef PROFILER_UNWIND_LIBUNWIND_SETUP_H
#define PROFILER_UNWIND_LIBUNWIND_SETUP_H

/* For before the first call of the library that has FUNCTION. libunwind comes as two. */
void libunwind_make_safe(const void *function);

#endif
