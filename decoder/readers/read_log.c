#include "decoder/readers/read_log.h"

#include "decoder/mlpd/mlpd_log.h"
#include "decoder/model/error.h"
#include "decoder/readers/jitdump.h"
#include "decoder/readers/logprof_log.h"
#include "decoder/readers/perf_map.h"
#include "decoder/readers/tail.h"

#include <string.h>

struct given_log {
    char *path;
    struct log_facts facts; /* all 0 unless it is a piece of some run */
    guint first_of_run;     /* where the first piece of that was given */
};

static gboolean refuse(struct input *input, GError **error)
{
    gsize available;
    input_peek(input, 1, &available);
    if (input->error)
        return FAIL(error, "cannot read %s: %s; give the name of a log file", input->name,
                    input->error);
    if (tail_recognize(input))
        return FAIL(error,
                    "%s is the tail file of a log; give the log's name, without " TAIL_SUFFIX
                    ", and this is read with it",
                    input->name);
    if (jitdump_recognize(input) || perf_map_recognize(input))
        return FAIL(error,
                    "%s is not a logprof log but a file for perf; `logprof dump` and `logprof "
                    "check` read it",
                    input->name);
    return FAIL(error, "%s is not a logprof log: %s. Make one with: logprof record -- mono APP.exe",
                input->name, available ? "it does not begin like one" : "it is empty");
}

static gboolean read_piece(struct logprof_log *log, struct input *input, GError **error)
{
    return logprof_log_recognize(input) ? logprof_log_read(log, input, error)
                                        : refuse(input, error);
}

static struct recording *finish(struct logprof_log *log, struct recording *recording,
                                gboolean succeeded)
{
    recording->piece_path = NULL;
    logprof_log_finish(log);
    if (!succeeded)
        g_clear_pointer(&recording, recording_free);
    return recording;
}

struct recording *read_open_log(struct input *input, const struct reading *reading, GError **error)
{
    struct recording *recording = recording_new(reading->catalog, input->name);
    if (mlpd_log_recognize(input)) {
        if (!mlpd_log_read(input, reading, recording, error))
            g_clear_pointer(&recording, recording_free);
        return recording;
    }
    struct logprof_log *log = logprof_log_new(reading, recording);
    return finish(log, recording, read_piece(log, input, error));
}

static struct recording *read_pieces(const GPtrArray *pieces, const struct reading *reading,
                                     GError **error)
{
    g_autofree char *name = g_strdup_printf(
        "%s and %u more", (const char *)g_ptr_array_index(pieces, 0), pieces->len - 1);
    struct recording *recording = recording_new(reading->catalog, name);
    struct logprof_log *log = logprof_log_new(reading, recording);
    gboolean succeeded = TRUE;
    for (guint i = 0; succeeded && i < pieces->len; i++) {
        struct input input;
        const char *path = g_ptr_array_index(pieces, i);
        recording->piece_path = catalog_text(reading->catalog, path);
        succeeded = input_open(&input, path, TRUE, error);
        if (succeeded) {
            succeeded = read_piece(log, &input, error);
            input_close(&input);
        }
    }
    return finish(log, recording, succeeded);
}

struct recording *read_log(const GPtrArray *pieces, const struct reading *reading, GError **error)
{
    if (pieces->len > 1)
        return read_pieces(pieces, reading, error);
    struct input input;
    if (!input_open(&input, g_ptr_array_index(pieces, 0), TRUE, error))
        return NULL;
    struct recording *recording = read_open_log(&input, reading, error);
    input_close(&input);
    return recording;
}

/* Only a regular file can be looked into and still be read. */
static struct log_facts facts_of(const char *path)
{
    struct log_facts facts = {0};
    struct input input;
    if (!g_str_equal(path, "-") && g_file_test(path, G_FILE_TEST_IS_REGULAR) &&
        input_open(&input, path, FALSE, NULL)) {
        logprof_log_peek_facts(&input, &facts);
        input_close(&input);
    }
    return facts;
}

static gboolean is_tail_of_another(const char *path, char **paths)
{
    g_autofree char *log = g_str_has_suffix(path, TAIL_SUFFIX)
                               ? g_strndup(path, strlen(path) - strlen(TAIL_SUFFIX))
                               : NULL;
    return log && g_strv_contains((const char *const *)paths, log) && !facts_of(path).piece;
}

static int by_run_and_piece(gconstpointer a, gconstpointer b)
{
    const struct given_log *first = a;
    const struct given_log *second = b;
    if (first->first_of_run != second->first_of_run)
        return first->first_of_run < second->first_of_run ? -1 : 1;
    return (first->facts.piece > second->facts.piece) - (first->facts.piece < second->facts.piece);
}

GPtrArray *group_logs(char **paths)
{
    g_autoptr(GArray) logs = g_array_new(FALSE, FALSE, sizeof(struct given_log));
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    for (char **path = paths; *path; path++) {
        if (is_tail_of_another(*path, paths))
            continue;
        struct given_log log = {*path, facts_of(*path), logs->len + 1};
        if (log.facts.piece && g_hash_table_contains(runs, &log.facts.run))
            log.first_of_run = GPOINTER_TO_UINT(g_hash_table_lookup(runs, &log.facts.run));
        else if (log.facts.piece)
            g_hash_table_insert(runs, g_memdup2(&log.facts.run, sizeof log.facts.run),
                                GUINT_TO_POINTER(log.first_of_run));
        g_array_append_val(logs, log);
    }
    g_array_sort(logs, by_run_and_piece);

    GPtrArray *groups = g_ptr_array_new_with_free_func((GDestroyNotify)g_ptr_array_unref);
    for (guint i = 0; i < logs->len; i++) {
        const struct given_log *log = &g_array_index(logs, struct given_log, i);
        if (i == 0 || log[-1].first_of_run != log->first_of_run ||
            log[-1].facts.piece + 1 != log->facts.piece)
            g_ptr_array_add(groups, g_ptr_array_new());
        g_ptr_array_add(g_ptr_array_index(groups, groups->len - 1), log->path);
    }
    return groups;
}
