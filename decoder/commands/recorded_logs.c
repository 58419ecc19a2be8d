#include "decoder/commands/recorded_logs.h"

#include "decoder/commands/processes.h"
#include "decoder/model/error.h"
#include "decoder/outputs/escape.h"
#include "decoder/readers/log_groups.h"
#include "format/files/descriptor_name.h"
#include "format/files/log_kind.h"
#include "format/files/tail_file.h"
#include "format/launch/record_list.h"
#include "format/tail.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* Creates the list in a new folder under PARENT, and returns its path or null. The command may
 * switch to another user, so the list is writable by everyone. It is protected by its random name,
 * which others cannot find because the folder cannot be listed. */
static char *make_list_in(const char *parent)
{
    g_autofree char *absolute = g_canonicalize_filename(parent, NULL);
    g_autofree char *folder = g_build_filename(absolute, ".logprof-record-XXXXXX", NULL);
    if (!g_mkdtemp(folder))
        return NULL;
    g_autofree char *name = g_uuid_string_random();
    char *path = g_build_filename(folder, name, NULL);
    int fd = open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, S_IRUSR | S_IWUSR);
    gboolean made =
        fd >= 0 && fchmod(fd, DEFFILEMODE) == 0 && chmod(folder, S_IRWXU | S_IXGRP | S_IXOTH) == 0;
    if (fd >= 0)
        close(fd);
    if (!made) {
        recorded_logs_remove(path);
        g_clear_pointer(&path, g_free);
    }
    return path;
}

char *recorded_logs_new(const char *log_folder, GError **error)
{
    const char *const parents[] = {TAIL_MEMORY_FOLDER, g_get_tmp_dir(), log_folder};
    for (gsize i = 0; i < G_N_ELEMENTS(parents); i++) {
        char *path = make_list_in(parents[i]);
        if (path)
            return path;
    }
    (void)FAIL(error,
               "cannot make a temporary file in %s, %s or %s: %s; set TMPDIR to a folder for it",
               parents[0], parents[1], parents[2], g_strerror(errno));
    return NULL;
}

void recorded_logs_remove(const char *list_path)
{
    g_autofree char *folder = g_path_get_dirname(list_path);
    unlink(list_path);
    rmdir(folder);
}

/* Returns PATH as the user would type it: relative if it is under the current folder, and quoted if
 * it needs to be. */
static char *path_for_shell(const char *path)
{
    g_autofree char *folder = g_get_current_dir();
    gsize length = strlen(folder);
    if (g_str_has_prefix(path, folder) && path[length] == '/' && path[length + 1] != '-')
        path += length + 1;
    return g_regex_match_simple("^[\\w./+-]+\\z", path, G_REGEX_RAW, 0) ? g_strdup(path)
                                                                        : g_shell_quote(path);
}

/* Whether rotation left earlier pieces of this log beside it. Pieces of another run do not
 * count. */
static gboolean has_pieces(const char *log)
{
    struct log_facts facts = log_facts_of(log);
    if (facts.piece <= 1)
        return FALSE;
    g_autofree char *folder_path = g_path_get_dirname(log);
    g_autofree char *name = g_path_get_basename(log);
    g_autofree char *prefix = g_strconcat(name, PIECE_INFIX, NULL);
    g_autoptr(GDir) folder = g_dir_open(folder_path, 0, NULL);
    if (!folder)
        return FALSE;
    for (const char *entry = g_dir_read_name(folder); entry; entry = g_dir_read_name(folder)) {
        g_autofree char *path = g_build_filename(folder_path, entry, NULL);
        if (g_str_has_prefix(entry, prefix) && log_facts_of(path).run == facts.run)
            return TRUE;
    }
    return FALSE;
}

static gboolean is_tail_file(const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return FALSE;
    uint64_t magic;
    gboolean is_tail = pread(fd, &magic, sizeof magic, 0) == sizeof magic && is_tail_magic(magic);
    close(fd);
    return is_tail;
}

/* Moves the tail file from memory to the disk, and removes it if the log is complete: a process
 * that dropped its privileges can finish its log and yet be unable to remove the tail file. One
 * that is still a link afterwards may belong to a live process, and stays. Returns whether a tail
 * file is left. An unreadable file counts as one, because the command may have switched to another
 * user. */
static gboolean save_or_remove_tail(const char *log, const char *tail)
{
    struct ending ending;
    tail_file_move_to_disk(tail);
    if (!is_tail_file(tail))
        return access(tail, R_OK) != 0 && errno == EACCES;
    gboolean is_obsolete = !g_file_test(tail, G_FILE_TEST_IS_SYMLINK) &&
                           log_read_ending(log, &ending) && ending.cause != ENDING_UNKNOWN;
    if (!is_obsolete)
        return TRUE;
    return unlink(tail) != 0;
}

/* Prints what became of one log, and appends to NAMES the arguments that `logprof report` needs to
 * read it. */
static void announce_log(const char *path, GString *names)
{
    g_autofree char *log = path_for_shell(path);
    struct stat status;
    /* "|COMMAND" is a pipe, and "#N" is a file descriptor. */
    gboolean is_stream = path[0] == '|' || path[0] == '#' || descriptor_from_path(path) >= 0;
    if (!is_stream && stat(path, &status) != 0) {
        print_line(stderr, "logprof: the log %s is gone: %s", log, g_strerror(errno));
        return;
    }
    if (is_stream || !S_ISREG(status.st_mode)) {
        /* Only the module knows whether the data arrived, and it has reported any failure. */
        print_line(stderr, "logprof: the log's destination was %s", log);
        return;
    }
    if (status.st_size == 0) {
        print_line(stderr,
                   "logprof: the log %s is empty, as it could not be written or was truncated",
                   log);
        return;
    }
    g_autofree char *file = follow_log_link(path);
    g_autofree char *stem = path_for_shell(file);
    g_autofree char *tail = g_strconcat(file, TAIL_SUFFIX, NULL);
    gboolean rotated = has_pieces(file);
    gboolean has_tail = save_or_remove_tail(file, tail);
    print_line(stderr, "logprof: wrote %s%s%s", log,
               rotated ? ", and its earlier pieces beside it" : "",
               has_tail ? "; its process was killed or still runs, so keep its " TAIL_SUFFIX
                          " file with it"
                        : "");
    if (rotated)
        g_string_append_printf(names, " %s" PIECE_INFIX "*", stem);
    g_string_append_printf(names, " %s", log);
}

/* A start script may end before the service that it put in the background has loaded the module. */
static void explain_missing_log(const char *list_path, const char *program)
{
    int left_running = process_with_variable(RECORD_LIST_VARIABLE, list_path);
    if (left_running) {
        print_line(stderr,
                   "logprof: %s has ended without a log, but left process %d running. If that "
                   "starts a runtime, the log will have the runtime's process id in its name",
                   program, left_running);
        return;
    }
    print_line(stderr,
               "logprof: %s never loaded the module, so there is no log. It has to run Mono "
               "with MONO_ENV_OPTIONS and LD_LIBRARY_PATH left as they are, or .NET with the "
               "CORECLR_ variables and without DOTNET_EnableDiagnostics=0, as a user who can "
               "read the module",
               program);
    if (WITH_RECORDER && !WITH_MONO)
        print_line(stderr, "logprof: this build cannot record Mono, as it was configured "
                           "--without-mono");
}

void recorded_logs_announce(const char *list_path, const char *program)
{
    g_autofree char *list = NULL;
    gsize size = 0;
    g_file_get_contents(list_path, &list, &size, NULL);
    if (size == 0)
        explain_missing_log(list_path, program);

    g_autoptr(GString) names = g_string_new(NULL);
    for (gsize at = 0; at < size; at += strlen(list + at) + 1)
        if (list[at])
            announce_log(list + at, names);
    if (names->len > 0)
        print_line(stderr, "logprof: next, run: logprof report%s", names->str);
}
