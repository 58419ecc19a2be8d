#include "decoder/readers/whole_recording.h"

#include "decoder/model/order.h"
#include "decoder/readers/read_log.h"
#include "decoder/readers/tail.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define GZIP_SUFFIX ".gz"

/* A file that was given, or that lies beside one. */
struct file {
    char *path;
    char *name; /* without its folder and GZIP_SUFFIX */
    gboolean is_examined;
    struct log_facts facts;    /* all 0 unless it is a logprof log */
    struct recording *process; /* null unless it is one, and its name is not that of a piece */
};

struct search {
    struct catalog *catalog;
    GHashTable *folders;    /* by path: an array of the struct file in it, in the order of names */
    GHashTable *taken_runs; /* those that have a file among the results */
    GHashTable *split_runs; /* those of which a piece was given */
    GPtrArray *results;
    GPtrArray *notes;
};

static struct file *file_new(const char *path)
{
    struct file *file = g_new0(struct file, 1);
    file->path = g_strdup(path);
    file->name = g_path_get_basename(path);
    if (g_str_has_suffix(file->name, GZIP_SUFFIX))
        file->name[strlen(file->name) - strlen(GZIP_SUFFIX)] = '\0';
    return file;
}

static void file_free(gpointer data)
{
    struct file *file = data;
    g_clear_pointer(&file->process, recording_free);
    g_free(file->name);
    g_free(file->path);
    g_free(file);
}

static gboolean is_piece(const struct file *file)
{
    guint64 number;
    g_free(piece_log_name(file->name, &number));
    return number != 0;
}

static struct file *examine(struct file *file, struct catalog *catalog)
{
    if (!file->is_examined) {
        file->facts = log_facts_of(file->path);
        if (file->facts.piece && !is_piece(file))
            file->process = read_process_of(file->path, catalog);
    }
    file->is_examined = TRUE;
    return file;
}

static int by_name(gconstpointer a, gconstpointer b)
{
    return strcmp((*(struct file *const *)a)->name, (*(struct file *const *)b)->name);
}

/* The files in the folder of PATH whose names have a digit, as those of later processes and of
 * pieces do. Each folder is listed once, however many of its logs were given. */
static const GPtrArray *files_beside(struct search *search, const char *path)
{
    const char *slash = strrchr(path, '/');
    g_autofree char *prefix = g_strndup(path, slash ? (gsize)(slash + 1 - path) : 0);
    GPtrArray *files = g_hash_table_lookup(search->folders, prefix);
    if (files)
        return files;
    files = g_ptr_array_new_with_free_func(file_free);
    g_autoptr(GDir) folder = g_dir_open(*prefix ? prefix : ".", 0, NULL);
    for (const char *entry; folder && (entry = g_dir_read_name(folder));) {
        g_autofree char *other = g_strconcat(prefix, entry, NULL);
        if (strpbrk(entry, "0123456789"))
            g_ptr_array_add(files, file_new(other));
    }
    g_ptr_array_sort(files, by_name);
    g_hash_table_insert(search->folders, g_steal_pointer(&prefix), files);
    return files;
}

static gboolean has_run(GHashTable *runs, const struct file *file)
{
    return g_hash_table_contains(runs, &file->facts.run);
}

static void add_run(GHashTable *runs, const struct file *file)
{
    g_hash_table_add(runs, g_memdup2(&file->facts.run, sizeof file->facts.run));
}

/* The pieces lie beside the file that a link leads to, and have its name. */
static void add_pieces(struct search *search, const struct file *log)
{
    if (log->facts.piece <= 1 || has_run(search->split_runs, log))
        return;
    add_run(search->split_runs, log);
    g_autofree char *target_path = follow_log_link(log->path);
    struct file *target = file_new(target_path);
    g_autofree char *prefix = g_strconcat(target->name, PIECE_INFIX, NULL);
    file_free(target);
    const GPtrArray *files = files_beside(search, target_path);
    for (guint i = 0; i < files->len; i++) {
        struct file *file = g_ptr_array_index(files, i);
        if (g_str_has_prefix(file->name, prefix) && is_piece(file) &&
            examine(file, search->catalog)->facts.run == log->facts.run &&
            file->facts.piece < log->facts.piece)
            g_ptr_array_add(search->results, g_strdup(file->path));
    }
}

static gboolean has_pid_in_name(const struct file *file)
{
    g_autofree char *pid = g_strdup_printf("%" PRIu64, file->process->pid);
    return strstr(file->name, pid) != NULL;
}

/* Whether it is LOG.PID, or LOG.PID.N if that was taken, and lies beside LOG. */
static gboolean is_beside_first_log(const struct file *file)
{
    g_autofree char *suffix =
        g_strdup_printf("\\.%" PRIu64 "(?:\\.\\d+)?(\\" GZIP_SUFFIX ")?\\z", file->process->pid);
    g_autoptr(GRegex) regex = g_regex_new(suffix, G_REGEX_RAW, 0, NULL);
    g_autofree char *first = g_regex_replace(regex, file->path, -1, 0, "\\1", 0, NULL);
    return first && !g_str_equal(first, file->path) && g_file_test(first, G_FILE_TEST_EXISTS);
}

static gboolean states_recording(const struct file *file)
{
    return file->process && *file->process->id;
}

/* Whether FILE is named as a later process of LOG would be. */
static gboolean is_named_after(const struct file *file, const struct file *log)
{
    return g_str_has_prefix(file->name, log->name) &&
           g_regex_match_simple("\\A(\\.\\d+){1,2}\\z", file->name + strlen(log->name), G_REGEX_RAW,
                                0);
}

/* Whether FILE may be a log, of which nobody can tell the recording. */
static gboolean hides_recording(const struct file *file)
{
    struct stat status;
    return file->process ? !states_recording(file)
                         : stat(file->path, &status) == 0 && S_ISREG(status.st_mode) &&
                               (status.st_size == 0 || access(file->path, R_OK) != 0);
}

/* Adds to OTHERS the other processes of LOG's recording that lie beside PATH. */
static void find_other_processes(struct search *search, const struct file *log, const char *path,
                                 GPtrArray *others)
{
    const GPtrArray *files = files_beside(search, path);
    for (guint i = 0; i < files->len; i++) {
        struct file *file = g_ptr_array_index(files, i);
        if (is_piece(file) || examine(file, search->catalog)->facts.run == log->facts.run)
            continue;
        if (states_recording(file)) {
            if (g_str_equal(file->process->id, log->process->id) && has_pid_in_name(file))
                g_ptr_array_add(others, file);
        } else if (is_named_after(file, log) && hides_recording(file) &&
                   !has_run(search->taken_runs, file)) {
            g_ptr_array_add(search->notes,
                            g_strdup_printf("%s is left out, as it cannot be read or does not say "
                                            "which recording it is of",
                                            file->path));
        }
    }
}

DEFINE_POINTER_ORDER(earlier_first, file, process->start_unix_ns, ASCENDING)

static void add_later_processes(struct search *search, const struct file *log)
{
    if (is_beside_first_log(log))
        return;
    g_autoptr(GPtrArray) others = g_ptr_array_new();
    g_autofree char *target_path = follow_log_link(log->path);
    find_other_processes(search, log, log->path, others);
    if (!g_str_equal(target_path, log->path))
        find_other_processes(search, log, target_path, others);
    g_ptr_array_sort(others, earlier_first);
    /* If every name has a pid, as by default, only the times tell which process was the first. */
    if (others->len > 0 && has_pid_in_name(log) && earlier_first(&others->pdata[0], &log) < 0)
        return;
    for (guint i = 0; i < others->len; i++) {
        const struct file *other = g_ptr_array_index(others, i);
        if (has_run(search->taken_runs, other))
            continue;
        add_run(search->taken_runs, other);
        g_ptr_array_add(search->results, g_strdup(other->path));
        add_pieces(search, other);
    }
}

GStrv whole_recordings(char **paths, GPtrArray *notes)
{
    g_autoptr(GHashTable) folders =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(GHashTable) taken = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    g_autoptr(GHashTable) split = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    struct search search = {catalog_new(), folders, taken, split, g_ptr_array_new(), notes};
    g_autoptr(GPtrArray) given = g_ptr_array_new_with_free_func(file_free);
    for (char **path = paths; *path; path++) {
        struct file *file = examine(file_new(*path), search.catalog);
        g_ptr_array_add(given, file);
        if (file->facts.piece)
            add_run(is_piece(file) ? split : taken, file);
    }
    for (guint i = 0; i < given->len; i++) {
        const struct file *file = g_ptr_array_index(given, i);
        g_ptr_array_add(search.results, g_strdup(file->path));
        if (file->process) {
            add_pieces(&search, file);
            add_later_processes(&search, file);
        }
    }
    catalog_free(search.catalog);
    g_ptr_array_add(search.results, NULL);
    return (GStrv)g_ptr_array_free(search.results, FALSE);
}

gboolean are_parts_of_one_recording(const char *path, const char *other_path)
{
    struct log_facts facts = log_facts_of(path);
    struct log_facts other_facts = log_facts_of(other_path);
    if (!facts.piece || !other_facts.piece)
        return FALSE;
    if (facts.run == other_facts.run)
        return facts.piece != other_facts.piece;
    struct catalog *catalog = catalog_new();
    struct recording *process = read_process_of(path, catalog);
    struct recording *other = read_process_of(other_path, catalog);
    gboolean is_one = process && other && *process->id && g_str_equal(process->id, other->id);
    g_clear_pointer(&process, recording_free);
    g_clear_pointer(&other, recording_free);
    catalog_free(catalog);
    return is_one;
}
