/* A signal that is sent to `record` alone must be forwarded to the command. One that is sent to the
 * process group, as by Ctrl-C, reaches the command by itself and must not be. `record` cannot tell
 * the two apart, so a third process, the witness, stays in the group: a signal that it receives too
 * was sent to the group. The witness also kills the command if `record` is killed. */
#ifndef DECODER_COMMANDS_SIGNAL_WITNESS_H
#define DECODER_COMMANDS_SIGNAL_WITNESS_H

#include <glib.h>
#include <sys/types.h>

struct witness {
    pid_t pid; /* 0 once it has been reaped */
    int socket;
};

/* The witness calls run(path) if `record` is killed before it can clean up. */
struct cleanup {
    void (*run)(const char *path);
    const char *path;
};

/* Forks the witness. All signals must be blocked. LAST_ARGUMENT is the last string of this
 * process's argv, which the witness overwrites up to there. Sets errno on failure. */
gboolean witness_start(struct witness *witness, char *last_argument, struct cleanup cleanup);

/* Sends the witness the caller's process id. The child calls this just before it runs the
 * command. */
void witness_send_command_pid(const struct witness *witness);

/* Whether the witness has received that signal since it was last asked about it. */
gboolean witness_has_received(const struct witness *witness, int number);

/* SIGSTOP to the group stops the witness too, which could then not answer. */
void witness_resume_if_stopped(const struct witness *witness);

/* Kills and reaps the witness, without its cleanup. */
void witness_stop(const struct witness *witness);

/* A descriptor that the command closes must not stay open in `record` or the witness. So this
 * closes all but the socket between them, and standard error if that is wanted. */
void witness_close_other_descriptors(struct witness *witness, gboolean keeps_standard_error);

#endif
