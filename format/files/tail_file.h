/* What the module and `logprof record` both do with the tail file of another process.
 * PATH is always that of a LOG.tail: a link into memory, or a plain file once it is settled. */
#ifndef FORMAT_FILES_TAIL_FILE_H
#define FORMAT_FILES_TAIL_FILE_H

#include <stdbool.h>

#define TAIL_MEMORY_FOLDER "/dev/shm"
#define TAIL_MEMORY_PREFIX "logprof-"

enum {
    TAIL_MEMORY_PATH_SIZE = 64
};

/* Sets TARGET, if PATH is a link to a tail file in memory. That need not exist any more. */
bool tail_file_read_link(const char *path, char target[TAIL_MEMORY_PATH_SIZE]);

/* Whether PATH is a link to that very file in memory. */
bool tail_file_links_to(const char *path, const char *memory_path);

/* Whether a live process has the tail file that FD is open on. */
bool tail_file_is_locked(int fd);

/* If the process has ended, replaces the link by a copy, which outlasts a reboot and goes wherever
 * the log is moved, and frees the memory. Without room on the disk it leaves all as it is. */
void tail_file_settle(const char *path);

#endif
