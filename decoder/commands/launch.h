/* The environment in which every Mono and .NET process loads the module. */
#ifndef DECODER_COMMANDS_LAUNCH_H
#define DECODER_COMMANDS_LAUNCH_H

#include <glib.h>

/* Returns it, or null. OPTIONS are the module's; LIST_PATH is the file of
 * format/launch/record_list.h. */
char **launch_environment(const char *options, const char *list_path, GError **error);

#endif
