/* Times a thread's compilations. While it compiles one method, a runtime may compile others and
 * run static constructors; neither counts as that method's compile time. */
#ifndef PROFILER_EVENTS_COMPILE_TIMER_H
#define PROFILER_EVENTS_COMPILE_TIMER_H

#include <stdbool.h>
#include <stdint.h>

struct compile_time {
    uint64_t began_at;
    uint64_t ticks;        /* by the wall clock */
    uint64_t nested_ticks; /* what ran within it; the two add up to its whole span */
    bool has_cpu_time;
    uint64_t cpu_ns;
};

void compile_begin(const void *method);

/* The innermost compilation has emitted machine code. A precompiled method never does. */
void compile_note_code(const void *method, const void *code);

/* Ends the compilation of METHOD, or the one that emitted CODE, which is null after a failure.
 * Returns whether it had emitted any, and sets its TIME. */
bool compile_end(const void *method, const void *code, struct compile_time *time);

/* Bracket managed code that the runtime runs, whether during a compilation or not. */
void compile_suspend(const void *method);
void compile_resume(const void *method);

#endif
