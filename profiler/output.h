/* Where the log goes: a file, a command or an inherited descriptor. */
#ifndef PROFILER_OUTPUT_H
#define PROFILER_OUTPUT_H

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
    bool blocks;   /* a pipe or the like whose flags are the host's */
    pid_t command; /* 0 unless the output is a command */
};

/* Opens what the option output= names. With BESIDE, or if a live process is writing to that file,
 * it opens NAME.PID instead, or NAME.PID.2 and so on if that is taken too. On failure it tells the
 * user why. */
bool output_open(struct output *output, const char *spec, bool beside);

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

/* Gives a command some time to finish, so that what it prints comes before the shell's prompt. */
void output_close(struct output *output);

/* For the child of a fork, which must keep neither the file's lock nor the pipe open. */
void output_abandon(struct output *output);

#endif
