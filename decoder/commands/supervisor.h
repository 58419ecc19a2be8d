/* Runs a command so that neither it nor whoever signals it can tell that `record` stands between.
 */
#ifndef DECODER_COMMANDS_SUPERVISOR_H
#define DECODER_COMMANDS_SUPERVISOR_H

#include "decoder/commands/signal_witness.h"

#include <glib.h>

/* Returns the status as waitpid() gives it; or sets ERROR, with the code 127 or 126 if the command
 * could not be found or started. All signals stay blocked afterwards, so no message can end us. */
int supervise(char **command, char **environment, struct cleanup cleanup, GError **error);

/* Ends this process by the signal that ended the command, if one did, and else returns its exit
 * code. A shell tells the two apart: it leaves a loop only if its command died of SIGINT. */
int end_as_command_did(int wait_status);

#endif
