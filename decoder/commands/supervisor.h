/* Runs a command as a child and forwards signals, so that the command and whoever signals it behave
 * as if `record` were not between them. */
#ifndef DECODER_COMMANDS_SUPERVISOR_H
#define DECODER_COMMANDS_SUPERVISOR_H

#include "decoder/commands/signal_witness.h"

#include <glib.h>

/* Returns the command's status as waitpid() gives it. If the command cannot be run, it sets ERROR,
 * whose code is 127 if it was not found and otherwise 126. All signals stay blocked afterwards, so
 * that printing to a closed pipe cannot kill this process. */
int supervise(char **command, char **environment, struct cleanup cleanup, GError **error);

/* Ends this process by the signal that ended the command, if one did, and else returns its exit
 * code. A shell tells the two apart: it leaves a loop only if its command died of SIGINT. */
int exit_like_command(int wait_status);

#endif
