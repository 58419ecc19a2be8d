/* The file after -o. A null path, or "-", is standard output. */
#ifndef DECODER_OUTPUTS_OUTPUT_FILE_H
#define DECODER_OUTPUTS_OUTPUT_FILE_H

#include <glib.h>
#include <stdio.h>

struct output_file {
    FILE *stream;
    const char *path;
    char *draft;  /* what is written until it is whole; null for a pipe, a device and the like */
    char *target; /* what the draft then replaces */
};

/* Refuses to overwrite one of the LOGS, or any file that is not an earlier export or report of
 * ours. */
gboolean output_check(const char *path, char **logs, GError **error);
gboolean output_is_terminal(const char *path);

gboolean output_open(struct output_file *file, const char *path, GError **error);

/* Puts the file in its place. If ERROR is set already, or gets set, an old file stays as it was. */
gboolean output_close(struct output_file *file, GError **error);

#endif
