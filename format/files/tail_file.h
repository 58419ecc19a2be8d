/* Handles the tail file of another process, for the module and for `logprof record`. PATH is always
 * that of a LOG.tail, which is either a link to a file in memory or a plain copy of that file. */
#ifndef FORMAT_FILES_TAIL_FILE_H
#define FORMAT_FILES_TAIL_FILE_H

#include <stdbool.h>

#define TAIL_MEMORY_FOLDER "/dev/shm"
#define TAIL_MEMORY_PREFIX "logprof-"

enum {
    TAIL_MEMORY_PATH_SIZE = 64
};

/* Returns whether PATH is a link to a tail file in memory, and sets TARGET to that file's path. The
 * file need not exist any more. */
bool tail_file_read_link(const char *path, char target[TAIL_MEMORY_PATH_SIZE]);

/* Whether PATH is a link to that very file in memory. */
bool tail_file_links_to(const char *path, const char *memory_path);

/* Whether a live process is still writing the tail file that FD is open on. */
bool tail_file_is_locked(int fd);

/* If the process has ended, this replaces the link by a copy and frees the memory. The copy
 * survives a reboot, and can be moved with the log. If the disk has no room for it, nothing
 * changes. */
void tail_file_move_to_disk(const char *path);

#endif
