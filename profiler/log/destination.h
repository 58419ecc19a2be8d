/* Where the log goes: a file, a command or an inherited descriptor. */
#ifndef PROFILER_LOG_DESTINATION_H
#define PROFILER_LOG_DESTINATION_H

#include "format/files/log_kind.h"
#include "profiler/base/checked_fd.h"
#include "profiler/base/failure.h"

struct destination {
    const char *spec;   /* the value of the option output= */
    enum log_kind kind; /* of the log */
    bool rotates;
    bool is_beside; /* the plain name belongs to another process */
};

/* Opens the log. If it is to lie beside the named file, or a live process is writing to that, it
 * becomes NAME.PID, or NAME.PID.2 and so on if that is taken too. The caller frees the output's
 * name and path, even after a failure. Within the command of another process's output, this fails
 * without a text. */
bool destination_open(struct checked_fd *output, const struct destination *destination,
                      struct failure *failure);

#endif
