/* Opens a log by name without destroying anything, and so that only its owner can read it. */
#ifndef PROFILER_LOG_NAMED_FILE_H
#define PROFILER_LOG_NAMED_FILE_H

#include "format/files/log_kind.h"

#include <stdbool.h>

enum file_naming {
    NAMED_BY_USER,    /* an old log there is replaced, or else moved aside */
    NAMED_BY_PROCESS, /* the name has the process's id, so an old log there is another process's */
    NAMED_DESCRIPTOR, /* /dev/stdout and the like, whose file cannot be exchanged for another */
};

struct file_request {
    enum file_naming naming;
    enum log_kind kind; /* of the new log; an old file of any other kind is left alone */
    bool rotates;
};

/* Returns a descriptor, or -1 with errno set. Besides those of open(), that may be:
 *
 *   EWOULDBLOCK   the name is another process's
 *   EEXIST        it is a file that is no log
 *   EALREADY      it is a log that has to be kept, and cannot be moved
 *   EOWNERDEAD    it is another user's, and cannot be replaced */
int named_file_open(const char *path, struct file_request request);

/* For a descriptor that other processes may have inherited too. Fails with EWOULDBLOCK if one of
 * them writes its log there. */
bool shared_descriptor_claim(int fd);

#endif
