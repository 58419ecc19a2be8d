/* From the logs on a command line to a profile, and from its state to an exit status. */
#ifndef DECODER_COMMANDS_LOAD_H
#define DECODER_COMMANDS_LOAD_H

#include "decoder/analyses/profile.h"

struct profile *load_profile(char **paths, const struct filter *filter,
                             const struct search_paths *search, GError **error);

/* For a new profile that the caller has set up.  */
gboolean read_into_profile(struct profile *profile, char **paths, const struct search_paths *search,
                           GError **error);

/* For outputs that have no place for them: prints problems and notes on standard error. */
void warn_of_caveats(const struct profile *profile);

/* Frees PROFILE, and returns the status that its logs call for. */
int unload_profile(struct profile *profile);

/* Leaves only the program's name of each command line, as arguments often hold passwords. */
void profile_hide_arguments(struct profile *profile);

#endif
