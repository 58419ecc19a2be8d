/* A signal that is sent to `record` alone has to be passed on, but one that is sent to the process
 * group reaches the command by itself, and the two look alike. So a third process stays in the
 * group as a witness: what it gets too was not for `record` alone. It also ends the command if
 * `record` is killed. */
#ifndef DECODER_COMMANDS_SIGNAL_WITNESS_H
#define DECODER_COMMANDS_SIGNAL_WITNESS_H

#include <glib.h>
#include <sys/types.h>

struct witness {
    pid_t pid; /* 0 once it has been reaped */
    int socket;
};

/* What the witness does in place of a `record` that was killed. */
struct cleanup {
    void (*run)(const char *path);
    const char *path;
};

/* All signals must be blocked. LAST_ARGUMENT is that of this process. Sets errno on failure. */
gboolean witness_start(struct witness *witness, char *last_argument, struct cleanup cleanup);

/* For the process that is about to become the command. */
void witness_introduce_command(const struct witness *witness);

/* Whether it has had that signal since it was last asked. */
gboolean witness_has_had(const struct witness *witness, int number);

void witness_resume_if_stopped(const struct witness *witness);
void witness_dismiss(const struct witness *witness);

/* A descriptor that the command closes must not stay open in `record` or the witness. So this
 * closes all but the socket between them, and standard error if that is wanted. */
void witness_close_other_descriptors(struct witness *witness, gboolean keeps_standard_error);

#endif
