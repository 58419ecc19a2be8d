/* A descriptor of ours in a host that may close or reuse it at any time. */
#ifndef PROFILER_BASE_CHECKED_FD_H
#define PROFILER_BASE_CHECKED_FD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <sys/types.h>

struct output {
    char *name;
    char *path; /* absolute; null unless it is a regular file that was opened by name */
    int fd;
    dev_t device; /* with the inode, tells whether the host has reused the descriptor */
    ino_t inode;
    bool is_file;       /* a regular one, however it was opened */
    bool blocks;        /* a pipe or the like whose flags are the host's */
    uint64_t allowance; /* bytes that may be written before the disk is looked at again */
    pid_t command;      /* 0 unless the output is a command */
};

/* For a descriptor that the caller opened, or failed to; it also sets the name. Keeps errno. */
bool output_adopt(struct output *output, int fd);

/* Daemons close every descriptor; the number may since have gone to one of the host's files. */
bool output_is_ours(const struct output *output);

bool output_is_at(const struct output *output, const char *path);

/* Whether a process is writing a log to the file at PATH. */
bool output_is_taken(const char *path);

/* These two are for an output with a path, and do not call malloc. The first makes a new file
 * there; the second opens the same one again after the host has closed it. */
bool output_create(struct output *output);
bool output_reopen(struct output *output, uint64_t offset);

/* Writes some of the bytes, blocking if it must. Returns how many, or -1 and sets errno. If the
 * host has closed an output with a path, that is opened again at OFFSET. */
ssize_t output_write(struct output *output, uint64_t offset, const void *bytes, size_t size);

/* Whether SIZE more bytes would leave its disk's reserve alone; see format/files/disk_room.h. */
bool output_has_room(struct output *output, uint64_t size);

/* Gives a command some time to finish, so that what it prints comes before the shell's prompt. */
void output_close(struct output *output);

/* For the child of a fork, which must keep neither the file's lock nor the pipe open. */
void output_abandon(struct output *output);

/* Closes FD and returns -1, keeping errno. */
int descriptor_discard(int fd);

/* Duplicates FD. A host that starts with a standard descriptor closed must not find the log in its
 * place. */
int descriptor_above_stdio(int fd);

/* Returns FD, or such a duplicate in its place. */
int descriptor_move_above_stdio(int fd);

/* Locks the file, unless another process has. */
bool descriptor_is_in_use(int fd);

#endif
