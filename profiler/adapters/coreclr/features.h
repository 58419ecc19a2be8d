/* Turns on what the options need from the runtime. Some of it lasts for the process, and the rest
 * for one recording. Only one thread at a time may call these functions, and none after the
 * runtime's Shutdown(). */
#ifndef PROFILER_ADAPTERS_CORECLR_FEATURES_H
#define PROFILER_ADAPTERS_CORECLR_FEATURES_H

#include "profiler/options/options.h"

/* The features that .NET cannot serve, however it is launched. */
unsigned coreclr_unserved_features(void);

/* Call this once, in Initialize(). It turns on what must last for the process, for a launch with
 * OPTIONS. Returns false if the runtime refused. */
bool coreclr_features_launch(const struct options *options);

/* Of the features in OPTIONS, those that a recording can have in this process, given the launch's.
 */
unsigned coreclr_late_features(const struct options *options);

/* Turns on the events for one recording, whose OPTIONS must already be in `settings`. It leaves out
 * what coreclr_late_features() does not list. Returns false if the runtime refused; call the stop
 * in that case too.
 *
 * Call it in Initialize(), or later on a helper thread that holds none of the recorder's locks. */
bool coreclr_features_start(const struct options *options);

/* Turns those events off again, on the same kind of thread. No heap shot may be under way. Once it
 * returns, the recording's EventPipe listeners have finished, but a callback may still be running.
 */
void coreclr_features_stop(void);

#endif
