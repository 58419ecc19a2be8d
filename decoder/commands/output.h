/* The file after -o. A null PATH, or "-", is standard output. */
#ifndef DECODER_COMMANDS_OUTPUT_H
#define DECODER_COMMANDS_OUTPUT_H

#include <glib.h>
#include <stdio.h>

/* Refuses to overwrite one of the LOGS. */
gboolean output_check(const char *path, char **logs, GError **error);
gboolean output_is_terminal(const char *path);

FILE *output_open(const char *path, GError **error);
gboolean output_close(FILE *out, const char *path, GError **error);

#endif
