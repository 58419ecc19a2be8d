/* The rows with which every log, and every piece of a rotated one, begins: the process, its
 * settings and labels, its threads, and the limits that hold for all of its recordings. */
#ifndef PROFILER_SESSION_DESCRIPTION_H
#define PROFILER_SESSION_DESCRIPTION_H

#include "profiler/options/options.h"

/* For a new recording. The arguments are not copied, and must last as long as it does. */
void description_set(const char *runtime_name, const char *options_text,
                     const struct options *options);

/* Needs the epoch lock. */
void description_write(void);

#endif
