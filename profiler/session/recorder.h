/* Starting and stopping the process's one recorder. */
#ifndef PROFILER_SESSION_RECORDER_H
#define PROFILER_SESSION_RECORDER_H

#include "profiler/options/options.h"

enum start_result {
    START_OK,          /* the recorder runs, and recorder_stop() is owed */
    START_FAILED,      /* the user has been told why */
    START_BAD_OPTIONS, /* likewise */
    START_HELP,        /* the options were printed */
};

/* A start while the recorder runs joins it, under the options that it already has.
 * A process records one log: after the last stop, no start succeeds. */
enum start_result recorder_start(const char *runtime_name, const char *options);

/* The same, but an option that turns on one of the UNSERVED features is a bad one. */
enum start_result recorder_start_without(unsigned unserved, const char *runtime_name,
                                         const char *options);

/* The same with OPTIONS that are parsed already, which it takes over. */
enum start_result recorder_start_with(const char *runtime_name, const char *options_text,
                                      struct options *options);

/* For a module that its runtime loads: ends the process after bad options, or their list. */
void recorder_exit_if_refused(enum start_result result);

/* The last stop closes the log. So does exit(). */
void recorder_stop(void);

#endif
