/* Where the log goes: a file, a command or an inherited descriptor. */
#ifndef PROFILER_LOG_DESTINATION_H
#define PROFILER_LOG_DESTINATION_H

#include "profiler/base/checked_fd.h"

/* Opens what the option output= names. With BESIDE, or if a live process is writing to that file,
 * it opens NAME.PID instead, or NAME.PID.2 and so on if that is taken too. On failure it tells the
 * user why. It fails without a word within the command of another process's output. */
bool destination_open(struct output *output, const char *spec, bool beside);

#endif
