/* A descriptor of ours in a host that may close or reuse it at any time. */
#ifndef PROFILER_BASE_CHECKED_FD_H
#define PROFILER_BASE_CHECKED_FD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct checked_fd {
    char *name; /* as the user knows it; the caller sets and frees it */
    char *path; /* absolute; null unless it is a regular file that was opened by name */
    int fd;
    dev_t device; /* with the inode, tells whether the host has reused the descriptor */
    ino_t inode;
    bool is_file;       /* a regular one, however it was opened */
    bool blocks;        /* an inherited pipe or socket, whose flags we must not change */
    uint64_t allowance; /* bytes that may be written before the disk's room is checked again */
    pid_t command;      /* the process that reads it, if it is a pipe to a command; else 0 */
};

/* Takes over FD. Returns false, keeping errno, if FD is negative because opening it failed. */
bool checked_fd_adopt(struct checked_fd *output, int fd);

/* Daemons close every descriptor, so the number may since have gone to one of the host's files. */
bool checked_fd_is_ours(const struct checked_fd *output);
bool checked_fd_is_at(const struct checked_fd *output, const char *path);

/* Whether a process is writing a log to the file at PATH. */
bool file_is_in_use(const char *path);

/* Makes a new file at the output's path. Calls no malloc. */
bool checked_fd_create(struct checked_fd *output);

/* Opens the file at the output's path again, after the host has closed it. Calls no malloc. */
bool checked_fd_reopen(struct checked_fd *output, uint64_t offset);

/* Writes some of the bytes, blocking if it must. Returns how many, or -1 and sets errno. If the
 * host has closed an output with a path, that is opened again at OFFSET. */
ssize_t checked_fd_write(struct checked_fd *output, uint64_t offset, const void *bytes,
                         size_t size);

/* Whether SIZE more bytes would leave its disk's reserve alone; see format/files/disk_room.h. */
bool checked_fd_has_room(struct checked_fd *output, uint64_t size);

/* Closes it, and gives its command some time to finish, so that what the command prints comes
 * before the shell's prompt. */
void checked_fd_close(struct checked_fd *output);

/* Closes it without waiting for anything, unless the host has closed it already. */
void checked_fd_abandon(struct checked_fd *output);

/* Closes FD and returns -1, keeping errno. */
int descriptor_discard(int fd);

/* Duplicates FD to a number above 2. A host that starts with a standard descriptor closed must not
 * find the log in its place. */
int descriptor_above_stdio(int fd);

/* Returns FD if it is above 2. Otherwise it closes FD, and returns a duplicate that is. */
int descriptor_move_above_stdio(int fd);

/* Tries to lock the file. Returns true if another descriptor has the lock. */
bool descriptor_is_in_use(int fd);

#endif
