#include "decoder/readers/log_groups.h"

#include "decoder/model/order.h"
#include "decoder/readers/logprof_log.h"
#include "decoder/readers/tail.h"

#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <unistd.h>

static void close_held_file(struct given_log *log)
{
    if (log->fd >= 0)
        close(log->fd);
    log->fd = -1;
}

static void given_log_free(gpointer data)
{
    struct given_log *log = data;
    close_held_file(log);
    g_free(log->path);
    g_free(log);
}

/* Logs may use up to half of the descriptors. Finished pieces stop at three eighths, which keeps
 * some for files that are still being written: only their names pass to other files. */
static gboolean may_keep_open(const struct given_log *log)
{
    guint64 number;
    struct rlimit limit;
    g_free(piece_log_name(log->path, &number));
    rlim_t eighths = number ? 3 : 4;
    return log->facts.piece && getrlimit(RLIMIT_NOFILE, &limit) == 0 &&
           (rlim_t)log->fd < limit.rlim_cur / 8 * eighths;
}

/* Reads the log's facts, if it is a regular file. Anything else can be read only once. */
static struct given_log *examine(const char *path)
{
    struct given_log *log = g_new(struct given_log, 1);
    *log = (struct given_log){.path = g_strdup(path), .fd = -1};
    if (g_str_equal(path, "-") || stat(path, &log->status) != 0 || !S_ISREG(log->status.st_mode))
        return log;
    struct input input;
    log->fd = open(path, O_RDONLY | O_CLOEXEC);
    if (log->fd >= 0 && fstat(log->fd, &log->status) == 0 &&
        input_open_held(&input, path, log->fd, FALSE, NULL)) {
        logprof_log_peek_facts(&input, &log->facts);
        input_close(&input);
    }
    if (!may_keep_open(log))
        close_held_file(log);
    return log;
}

struct log_facts log_facts_of(const char *path)
{
    struct given_log *log = examine(path);
    struct log_facts facts = log->facts;
    given_log_free(log);
    return facts;
}

char *follow_log_link(const char *path)
{
    g_autofree char *target =
        g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? realpath(path, NULL) : NULL;
    return g_strdup(target ? target : path);
}

static gboolean is_tail_of_another(const char *path, char **paths)
{
    g_autofree char *log = g_str_has_suffix(path, TAIL_SUFFIX)
                               ? g_strndup(path, strlen(path) - strlen(TAIL_SUFFIX))
                               : NULL;
    return log && g_strv_contains((const char *const *)paths, log) && !log_facts_of(path).piece;
}

static gboolean has_tail(const struct given_log *log, gboolean live)
{
    struct tail tail = tail_find(log->path);
    gboolean found = tail.header.run == log->facts.run && (tail.is_live || !live);
    tail_clear(&tail);
    return found;
}

static int by_run_and_piece(gconstpointer a, gconstpointer b)
{
    const struct given_log *first = *(struct given_log *const *)a;
    const struct given_log *second = *(struct given_log *const *)b;
    if (first->first_of_run != second->first_of_run)
        return ASCENDING(first->first_of_run, second->first_of_run);
    if (first->facts.piece != second->facts.piece)
        return ASCENDING(first->facts.piece, second->facts.piece);
    if (first->status.st_size != second->status.st_size) /* of two copies, the better comes first */
        return DESCENDING(first->status.st_size, second->status.st_size);
    return has_tail(second, FALSE) - has_tail(first, FALSE);
}

/* A file without facts is a run by itself. */
static char *name_run(const struct given_log *log, guint place)
{
    if (log->facts.piece)
        return g_strdup_printf("run %" PRIu64, log->facts.run);
    if (log->status.st_mode)
        return g_strdup_printf("file %ju %ju", (uintmax_t)log->status.st_dev,
                               (uintmax_t)log->status.st_ino);
    return g_strdup_printf("place %u", place);
}

/* Returns a struct given_log for each path. The caller frees them. */
static GPtrArray *examine_all(char **paths)
{
    GPtrArray *logs = g_ptr_array_new();
    g_autoptr(GHashTable) runs = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (char **path = paths; *path; path++) {
        if (is_tail_of_another(*path, paths))
            continue;
        struct given_log *log = examine(*path);
        g_ptr_array_add(logs, log);
        char *run = name_run(log, logs->len);
        guint first = GPOINTER_TO_UINT(g_hash_table_lookup(runs, run));
        log->first_of_run = first ? first : logs->len;
        g_hash_table_insert(runs, run, GUINT_TO_POINTER(log->first_of_run));
    }
    g_ptr_array_sort(logs, by_run_and_piece);
    return logs;
}

static void group_free(gpointer data)
{
    struct log_group *group = data;
    g_ptr_array_unref(group->logs);
    g_ptr_array_unref(group->problems);
    g_ptr_array_unref(group->notes);
    g_free(group);
}

static struct log_group *last_group(const GPtrArray *groups)
{
    return g_ptr_array_index(groups, groups->len - 1);
}

static const struct given_log *last_log(const struct log_group *group)
{
    return g_ptr_array_index(group->logs, group->logs->len - 1);
}

static void note_gap(struct log_group *group, guint64 first, guint64 last)
{
    g_autofree char *which =
        first == last ? g_strdup_printf("piece %" PRIu64 " is", first)
                      : g_strdup_printf("pieces %" PRIu64 " to %" PRIu64 " are", first, last);
    g_ptr_array_add(
        group->problems,
        g_strdup_printf("%s missing before it; give all the pieces, or only consecutive ones",
                        which));
}

/* Takes over LOG. They come in the order of by_run_and_piece(). */
static void place_log(GPtrArray *groups, struct given_log *log)
{
    const struct given_log *before = groups->len ? last_log(last_group(groups)) : NULL;
    gboolean same_run = before && before->first_of_run == log->first_of_run;
    if (same_run && before->facts.piece == log->facts.piece) {
        g_ptr_array_add(
            last_group(groups)->notes,
            g_strdup_printf("%s was given before, or is a copy, and is counted once", log->path));
        given_log_free(log);
        return;
    }
    if (!same_run || before->facts.piece + 1 != log->facts.piece) {
        struct log_group *group = g_new(struct log_group, 1);
        *group = (struct log_group){g_ptr_array_new_with_free_func(given_log_free),
                                    g_ptr_array_new_with_free_func(g_free),
                                    g_ptr_array_new_with_free_func(g_free)};
        g_ptr_array_add(groups, group);
        if (same_run)
            note_gap(group, log->facts.earlier_pieces + before->facts.piece + 1,
                     log->facts.earlier_pieces + log->facts.piece - 1);
    }
    g_ptr_array_add(last_group(groups)->logs, log);
}

/* A live log may have rotated since the shell listed its pieces. */
static void place_newest_pieces(GPtrArray *groups, const struct given_log *log)
{
    const struct given_log *before = groups->len ? last_log(last_group(groups)) : NULL;
    if (!before || before->first_of_run != log->first_of_run ||
        before->facts.piece + 1 >= log->facts.piece)
        return;
    guint64 number;
    g_autofree char *name = piece_log_name(log->path, &number);
    if (number || !has_tail(log, TRUE))
        return;
    g_autoptr(GPtrArray) found = g_ptr_array_new();
    for (guint64 piece = log->facts.piece - 1; piece > before->facts.piece; piece--) {
        g_autofree char *path =
            g_strdup_printf("%s" PIECE_INFIX "%06" PRIu64, name, log->facts.earlier_pieces + piece);
        struct given_log *other = examine(path);
        if (other->facts.run != log->facts.run || other->facts.piece != piece) {
            given_log_free(other);
            break;
        }
        other->first_of_run = log->first_of_run;
        g_ptr_array_add(found, other);
    }
    for (guint i = found->len; i > 0; i--)
        place_log(groups, g_ptr_array_index(found, i - 1));
}

static gboolean is_empty_or_missing(const struct given_log *log)
{
    return !log->facts.piece && (!log->status.st_mode || S_ISREG(log->status.st_mode)) &&
           log->status.st_size < LOG_PREAMBLE_SIZE + CHUNK_HEADER_SIZE + FACTS_MINIMUM_SIZE;
}

/* A piece with nothing in it, or that keep= has just removed, is no reason to refuse the others. */
static gboolean note_empty_piece(const GPtrArray *groups, const struct given_log *log)
{
    guint64 number;
    g_autofree char *name = piece_log_name(log->path, &number);
    for (guint i = 0; i < groups->len; i++) {
        struct log_group *group = g_ptr_array_index(groups, i);
        g_autofree char *other = piece_log_name(last_log(group)->path, &number);
        if (!last_log(group)->facts.piece || !g_str_equal(name, other) ||
            (!log->status.st_mode && !has_tail(last_log(group), TRUE)))
            continue;
        g_ptr_array_add(group->problems,
                        g_strdup_printf("%s %s, and its events are missing", log->path,
                                        log->status.st_mode ? "is empty or cut off at its start"
                                                            : "has been removed"));
        return TRUE;
    }
    return FALSE;
}

GPtrArray *group_logs(char **paths)
{
    g_autoptr(GPtrArray) logs = examine_all(paths);
    g_autoptr(GPtrArray) empty_logs = g_ptr_array_new();
    GPtrArray *groups = g_ptr_array_new_with_free_func(group_free);
    for (guint i = 0; i < logs->len; i++) {
        struct given_log *log = g_ptr_array_index(logs, i);
        if (is_empty_or_missing(log) && !g_str_equal(log->path, "-")) {
            g_ptr_array_add(empty_logs, log);
        } else {
            place_newest_pieces(groups, log);
            place_log(groups, log);
        }
    }
    for (guint i = 0; i < empty_logs->len; i++) {
        struct given_log *log = g_ptr_array_index(empty_logs, i);
        if (note_empty_piece(groups, log))
            given_log_free(log);
        else
            place_log(groups, log);
    }
    return groups;
}
