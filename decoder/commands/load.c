#include "decoder/commands/load.h"

#include "decoder/analyses/absence.h"
#include "decoder/analyses/caveats.h"
#include "decoder/findings/findings.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/readers/read_log.h"
#include "decoder/readers/whole_recording.h"

char *describe_process(const struct recording *recording)
{
    g_autofree char *program = recording_program(recording);
    return g_strdup_printf("%s (pid %" G_GUINT64_FORMAT ")",
                           program && *program ? program : "an unknown program", recording->pid);
}

static void warn_of_empty_filter(const struct profile *profile)
{
    g_autofree char *no_requests = explain_unmatched_requests(profile);
    if (no_requests)
        print_line(stderr, "logprof: %s", no_requests);
    if (no_requests || (filter_picks_requests(profile->filter) && profile->requests.count > 0))
        return;
    for (guint i = 0; i < profile->all_tallies->len; i++)
        if (!tally_is_empty(g_ptr_array_index(profile->all_tallies, i)))
            return;
    if (filter_is_active(profile->filter))
        fputs(
            "logprof: nothing passes the filter; `logprof report --section=summary,threads,images "
            "--top=all LOG` shows what there is to choose from\n",
            stderr);
}

/* Adds the process to OTHERS, for a message, unless the filter wants it. */
static gboolean is_wanted(const struct filter *filter, const struct recording *process,
                          GPtrArray *others)
{
    if (filter_wants_process(filter, process))
        return TRUE;
    g_ptr_array_add(others, describe_process(process));
    return FALSE;
}

/* A log that can be read only once, such as a pipe, cannot be ruled out beforehand. */
static gboolean may_be_wanted(const struct filter *filter, const struct log_group *group,
                              GPtrArray *others)
{
    if (!filter->process)
        return TRUE;
    const struct given_log *newest = g_ptr_array_index(group->logs, group->logs->len - 1);
    struct catalog *catalog = catalog_new();
    struct recording *process = read_process_of(newest->path, catalog);
    gboolean wanted = !process || is_wanted(filter, process, others);
    g_clear_pointer(&process, recording_free);
    catalog_free(catalog);
    return wanted;
}

static gboolean refuse_pattern(const char *pattern, const char *path, GPtrArray *others,
                               GError **error)
{
    enum {
        NAMED_LIMIT = 10
    };
    gboolean has_more = others->len > NAMED_LIMIT;
    g_ptr_array_set_size(others, (gint)MIN(others->len, NAMED_LIMIT));
    g_ptr_array_add(others, NULL);
    g_autofree char *list = g_strjoinv(", ", (char **)others->pdata);
    return FAIL(error, "%s has no process '%s'; choose from %s%s", path, pattern, list,
                has_more ? ", and others that `logprof report` lists" : "");
}

/* PATHS are the files that the names in TYPED stand for. */
static gboolean read_files(struct profile *profile, char **paths, char **typed,
                           const struct search_paths *search, GError **error)
{
    const struct filter *filter = profile->filter;
    g_autoptr(GPtrArray) groups = group_logs(paths);
    g_autoptr(GPtrArray) others = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < groups->len; i++) {
        const struct log_group *group = g_ptr_array_index(groups, i);
        if (!may_be_wanted(filter, group, others))
            continue;
        struct recording *recording = read_log(
            group, &(struct reading){profile->catalog, profile_sink(profile), search}, error);
        if (!recording)
            return FALSE;
        profile_add_recording(profile, recording);
        g_autoptr(GPtrArray) unwanted = g_ptr_array_new_with_free_func(g_free);
        if (!is_wanted(filter, recording, unwanted))
            return refuse_pattern(filter->process, recording->path, unwanted, error);
    }
    if (profile->recordings->len == 0)
        return refuse_pattern(filter->process, paths[0], others, error);
    profile_finish(profile);
    find_problems(profile, typed, search);
    profile_fold(profile);
    warn_of_empty_filter(profile);
    return TRUE;
}

gboolean read_into_profile(struct profile *profile, char **paths, const struct search_paths *search,
                           GError **error)
{
    g_autoptr(GPtrArray) notes = g_ptr_array_new_with_free_func(g_free);
    g_auto(GStrv) files = whole_recordings(paths, notes);
    if (!read_files(profile, files, paths, search, error))
        return FALSE;
    for (guint i = 0; i < notes->len; i++)
        recording_add_note(g_ptr_array_index(profile->recordings, 0),
                           g_utf8_make_valid(g_ptr_array_index(notes, i), -1));
    return TRUE;
}

gboolean read_extent_into_profile(struct profile *profile, char **paths, enum log_extent extent,
                                  const struct search_paths *search, GError **error)
{
    return extent == WHOLE_RECORDING ? read_into_profile(profile, paths, search, error)
                                     : read_files(profile, paths, paths, search, error);
}

struct profile *load_profile(char **paths, enum log_extent extent, const struct filter *filter,
                             const struct search_paths *search, GError **error)
{
    struct profile *profile = profile_new(filter);
    if (!read_extent_into_profile(profile, paths, extent, search, error))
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
