#include "decoder/commands/load.h"

#include "decoder/analyses/caveats.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/readers/read_log.h"

static void warn_of_empty_filter(const struct profile *profile)
{
    for (int topic = 0; topic < TOPIC_COUNT; topic++)
        if (profile->tallies[topic]->cells->len > 0)
            return;
    if (filter_is_active(profile->filter))
        fputs(
            "logprof: nothing passes the filter; `logprof report --section=summary,threads,images "
            "--top=all LOG` shows what there is to choose from\n",
            stderr);
}

static void take_in_both(const struct event *event, gpointer data)
{
    const struct event_sink *sinks = data;
    sinks[0].take(event, sinks[0].data);
    sinks[1].take(event, sinks[1].data);
}

gboolean read_into_profile(struct profile *profile, struct event_sink observer, char **paths,
                           const struct search_paths *search, GError **error)
{
    struct event_sink sinks[] = {profile_sink(profile), observer};
    struct event_sink sink = observer.take ? (struct event_sink){take_in_both, sinks} : sinks[0];
    g_autoptr(GPtrArray) groups = group_logs(paths);
    for (guint i = 0; i < groups->len; i++) {
        struct recording *recording =
            read_log(g_ptr_array_index(groups, i),
                     &(struct reading){profile->catalog, sink, search, NULL}, error);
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
    if (!read_into_profile(profile, (struct event_sink){0}, paths, search, error))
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
