/* The text of the module's options, from a command's -o LOG and -e OPTIONS. LOG may be null, and so
 * may USER_OPTIONS, which has one text for each -e. */
#ifndef DECODER_COMMANDS_MODULE_OPTIONS_H
#define DECODER_COMMANDS_MODULE_OPTIONS_H

#include <glib.h>

/* COMMAND is the name of the one that has them, for the message. */
gboolean module_options_check(const char *command, const char *log, char **user_options,
                              GError **error);

/* INHERITED options come first. Of two values for an option the later holds, so the command line
 * wins over them. The caller frees the result. */
char *module_options_join(const char *inherited, const char *log, char **user_options);

gboolean options_name_output(const char *options);

#endif
