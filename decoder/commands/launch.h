/* Runs a command so that every Mono process within it loads the module. */
#ifndef DECODER_COMMANDS_LAUNCH_H
#define DECODER_COMMANDS_LAUNCH_H

#include <glib.h>

/* Returns the environment for that, or null. OPTIONS are the module's; LIST_PATH is the file of
 * format/record_list.h. */
char **launch_environment(const char *options, const char *list_path, GError **error);

/* Returns the status as a shell would give it: 128 plus the signal that ended the command, or with
 * ERROR set, 127 or 126 if it could not be found or started. */
int launch_and_wait(char **command, char **environment, GError **error);

#endif
