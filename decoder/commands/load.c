#include "decoder/commands/load.h"

#include "decoder/analyses/caveats.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/readers/read_log.h"

static void warn_of_empty_filter(const struct profile *profile)
{
    for (guint i = 0; i < profile->all_tallies->len; i++)
        if (!tally_is_empty(g_ptr_array_index(profile->all_tallies, i)))
            return;
    if (filter_is_active(profile->filter))
        fputs(
            "logprof: nothing passes the filter; `logprof report --section=summary,threads,images "
            "--top=all LOG` shows what there is to choose from\n",
            stderr);
}

gboolean read_into_profile(struct profile *profile, char **paths, const struct search_paths *search,
                           GError **error)
{
    g_autoptr(GPtrArray) groups = group_logs(paths);
    for (guint i = 0; i < groups->len; i++) {
        struct recording *recording =
            read_log(g_ptr_array_index(groups, i),
                     &(struct reading){profile->catalog, profile_sink(profile), search}, error);
        if (!recording)
            return FALSE;
        profile_add_recording(profile, recording);
    }
    profile_finish(profile);
    warn_of_empty_filter(profile);
    return TRUE;
}

struct profile *load_profile(char **paths, const struct filter *filter,
                             const struct search_paths *search, GError **error)
{
    struct profile *profile = profile_new(filter);
    if (!read_into_profile(profile, paths, search, error))
        g_clear_pointer(&profile, profile_free);
    return profile;
}

void warn_of_caveats(const struct profile *profile)
{
    print_sentences(stderr, "logprof: ", profile_problems(profile));
    print_sentences(stderr, "logprof: ", profile_notes(profile));
}

int unload_profile(struct profile *profile)
{
    int status = profile_is_complete(profile) ? STATUS_DONE : STATUS_INCOMPLETE;
    profile_free(profile);
    return status;
}

void profile_hide_arguments(struct profile *profile)
{
    for (guint i = 0; i < profile->recordings->len; i++) {
        struct recording *recording = g_ptr_array_index(profile->recordings, i);
        g_autofree char *program = recording_program(recording);
        recording->command = catalog_text(profile->catalog, program);
    }
}
