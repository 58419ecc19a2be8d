/* Turns the runtime's events on for each recording, and off after it. */
#ifndef PROFILER_ADAPTERS_CORECLR_RECORDINGS_H
#define PROFILER_ADAPTERS_CORECLR_RECORDINGS_H

#include <stdbool.h>

/* For Initialize(). Starts the first recording, and returns whether it runs. */
bool coreclr_launch(const char *runtime_name /* which must last */, const char *options_text);

#endif
