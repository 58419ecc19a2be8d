/* From the logs on a command line to a profile, and from its state to an exit status. */
#ifndef DECODER_COMMANDS_LOAD_H
#define DECODER_COMMANDS_LOAD_H

#include "decoder/analyses/profile.h"

/* What the name of a log stands for. */
enum log_extent {
    WHOLE_RECORDING, /* see readers/whole_recording.h */
    ONE_FILE,
};

struct profile *load_profile(char **paths, enum log_extent extent, const struct filter *filter,
                             const struct search_paths *search, GError **error);

/* For a new profile that the caller has set up. Each path stands for its whole recording. */
gboolean read_into_profile(struct profile *profile, char **paths, const struct search_paths *search,
                           GError **error);

/* The same for paths that stand for EXTENT. */
gboolean read_extent_into_profile(struct profile *profile, char **paths, enum log_extent extent,
                                  const struct search_paths *search, GError **error);

/* For outputs that have no place for them: prints problems and notes on standard error. */
void warn_of_caveats(const struct profile *profile);

/* Frees PROFILE, and returns the status that its logs call for. */
int unload_profile(struct profile *profile);

/* As in "dotnet app.dll (pid 12)". The caller frees it. */
char *describe_process(const struct recording *recording);

/* Leaves only the program's name of each command line, as arguments often hold passwords. */
void profile_hide_arguments(struct profile *profile);

#endif
