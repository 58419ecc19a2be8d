/* Why something could not be done, as a sentence for the user. Whoever asked for it decides where
 * that goes: to standard error, to a caller of logprof.h, or to `logprof control`. */
#ifndef PROFILER_BASE_FAILURE_H
#define PROFILER_BASE_FAILURE_H

#include <stdbool.h>
#include <stdio.h>

struct failure {
    char text[1000]; /* empty if there is nothing to tell */
};

/* Sets the text, and is false: `return FAIL(failure, "cannot open %s", name);` */
#define FAIL(failure, ...) (snprintf((failure)->text, sizeof(failure)->text, __VA_ARGS__), false)

#endif
