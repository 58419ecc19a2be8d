/* Times a thread's compilations. While it compiles one method, a runtime may compile others and
 * run static constructors; neither counts as that method's compile time. */
#ifndef PROFILER_COMPILE_TIMER_H
#define PROFILER_COMPILE_TIMER_H

#include "profiler/runtime.h"

void compile_begin(const void *method);

/* The innermost compilation has emitted machine code. A precompiled method never does. */
void compile_note_code(const void *method, const void *code);

/* Records the compilation of METHOD, or the one that emitted CODE, if it emitted any.
 * CODE is null after a failure. */
void compile_end(const struct runtime *runtime, const void *method, const struct code_info *code);

/* Bracket managed code that the runtime runs, whether during a compilation or not. */
void compile_suspend(const void *method);
void compile_resume(const void *method);

#endif
