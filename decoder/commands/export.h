/* What `logprof open` takes from `logprof export`. */
#ifndef DECODER_COMMANDS_EXPORT_H
#define DECODER_COMMANDS_EXPORT_H

#include "decoder/outputs/export/export.h"

#define SOURCE_OPTION(folders)                                                 \
    {                                                                          \
        "source", 0, 0, G_OPTION_ARG_FILENAME_ARRAY, folders,                  \
            "Look for source files in this folder too; may be repeated", "DIR" \
    }

/* FOLDERS are the values of --source. */
gboolean check_source_folders(char **folders, GError **error);

/* Writes the page for the logs at PATHS to the file OUTPUT, and returns the exit status. */
int export_page(char **paths, const struct filter *filter, struct export *export,
                const char *output, GError **error);

#endif
