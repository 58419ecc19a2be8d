#include "decoder/outputs/output_file.h"

#include "decoder/model/error.h"
#include "format/files/descriptor_name.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>
#include <zlib.h>

static gboolean is_standard(const char *path)
{
    return !path || g_str_equal(path, "-");
}

static gboolean is_same_file(const char *path, const char *other_path)
{
    struct stat file;
    struct stat other;
    return stat(path, &file) == 0 && stat(other_path, &other) == 0 && S_ISREG(file.st_mode) &&
           file.st_dev == other.st_dev && file.st_ino == other.st_ino;
}

static gboolean is_replaced_by_name(const char *path)
{
    struct stat status;
    return !is_standard(path) && descriptor_from_path(path) < 0 &&
           (stat(path, &status) != 0 || S_ISREG(status.st_mode));
}

/* Folded stacks are lines of words and a number, but so are many other files. So the file must also
 * hold a method's name, or have the usual suffix. IS_CUT says that START is not all of the file, so
 * that its last line may be incomplete. */
static gboolean is_folded(const char *path, const char *start, gboolean is_cut)
{
    return g_regex_match_simple(is_cut ? "\\A(?:.+ \\d+\\n)*+.*\\z" : "\\A(?:.+ \\d+\\n)++\\z",
                                start, G_REGEX_RAW, 0) &&
           (g_regex_match_simple(
                "[^\\s;]:[^\\s;]+ (?:\\(.*\\)|\\[.*\\])[; ]|(?:^|;)\\[[a-z ]+\\][; ]", start,
                G_REGEX_RAW | G_REGEX_MULTILINE, 0) ||
            g_regex_match_simple("\\.(folded|collapsed)\\z", path, G_REGEX_RAW, 0));
}

/* Recognizes each of logprof's outputs by its first bytes, after undoing any gzip. */
static gboolean is_own_output(const char *path)
{
    static const char pattern[] =
        "\\A(?:\\z"
        "|<!doctype html>.{0,400}<title>logprof</title>"
        "|\\{\"displayTimeUnit\":\"ns\",\"traceEvents\":\\["
        "|\\{\"\\$schema\":\"[^\"]*\",\"exporter\":\"logprof "
        "|2\\x00(?:2[\\x03-\\x1f][a-z_]+2(?:\\x05count|\\x05bytes|\\x0bnanoseconds))" /* pprof */
        "|\\x01ZPM.{38}logprof:" /* an exported MLPD file, and not a recorded one */
        "|Before  [^\\n]*: |\\{\\s*\"before\" : \\{\\s*\"complete\"" /* diff */
        "|\\n(?:Mono log profiler data|[A-Z][A-Za-z ]+ summary|Counters:|Event details:)\\n"
        "|Object (?:0x)?[0-9a-f]+ (?:created|referenced|moved) )"; /* mprof-report */
    char start[16 << 10] = "";
    gzFile file = gzopen(path, "re");
    int size = file ? gzread(file, start, sizeof start - 1) : -1;
    if (file)
        gzclose(file);
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW | G_REGEX_DOTALL, 0, NULL);
    return size >= 0 &&
           (g_regex_match_full(regex, start, size, 0, 0, NULL, NULL) ||
            (strlen(start) == (gsize)size && is_folded(path, start, size == sizeof start - 1)));
}

gboolean output_check(const char *path, char **logs, GError **error)
{
    for (; path && *logs; logs++)
        if (is_same_file(path, *logs))
            return FAIL_USAGE(error, "writing %s would overwrite the log; choose another name",
                              path);
    return !is_replaced_by_name(path) || !g_file_test(path, G_FILE_TEST_EXISTS) ||
           is_own_output(path) ||
           FAIL_USAGE(error,
                      "%s exists and is not an earlier export or report, so it is not overwritten; "
                      "remove it, or choose another name",
                      path);
}

gboolean output_is_terminal(const char *path)
{
    if (is_standard(path))
        return isatty(STDOUT_FILENO);
    struct stat status;
    int fd = stat(path, &status) == 0 && S_ISCHR(status.st_mode)
                 ? open(path, O_WRONLY | O_NOCTTY | O_NONBLOCK | O_CLOEXEC)
                 : -1;
    gboolean is_terminal = fd >= 0 && isatty(fd);
    if (fd >= 0)
        close(fd);
    return is_terminal;
}

static gboolean refuse(const char *path, GError **error)
{
    return FAIL(error, "cannot write %s: %s; choose another place", path, g_strerror(errno));
}

/* The draft lies beside the file that a link leads to, and gets the mode of an old file. */
static FILE *open_draft(struct output_file *file)
{
    g_autofree char *real_path = realpath(file->path, NULL);
    if (real_path && access(real_path, W_OK) != 0)
        return NULL;
    file->target = g_strdup(real_path ? real_path : file->path);
    g_autofree char *folder = g_path_get_dirname(file->target);
    file->draft = g_build_filename(folder, ".logprof-XXXXXX", NULL);
    int fd = g_mkstemp_full(file->draft, O_WRONLY | O_CLOEXEC, 0666);
    struct stat old;
    if (fd >= 0 && stat(file->target, &old) == 0)
        fchmod(fd, old.st_mode & ACCESSPERMS);
    if (fd >= 0)
        return fdopen(fd, "w");
    g_clear_pointer(&file->draft, g_free);
    g_clear_pointer(&file->target, g_free);
    return NULL;
}

/* Opening its name would truncate the file, even one that the shell opened to append or to read. */
static FILE *open_descriptor(int number)
{
    int flags = fcntl(number, F_GETFL);
    if (flags >= 0 && (flags & O_ACCMODE) != O_RDONLY)
        return fdopen(fcntl(number, F_DUPFD_CLOEXEC, 0), "w");
    errno = EBADF;
    return NULL;
}

/* If the folder allows no new file, an existing one is overwritten in place. */
static FILE *open_stream(struct output_file *file)
{
    int descriptor = descriptor_from_path(file->path);
    if (descriptor >= 0)
        return open_descriptor(descriptor);
    if (is_replaced_by_name(file->path)) {
        FILE *draft = open_draft(file);
        if (draft || errno != EACCES)
            return draft;
    }
    return fopen(file->path, "we");
}

gboolean output_open(struct output_file *file, const char *path, GError **error)
{
    *file = (struct output_file){.stream = stdout, .path = path};
    if (is_standard(path))
        return TRUE;
    signal(SIGXFSZ, SIG_IGN); /* dying of it would leave the draft behind */
    file->stream = open_stream(file);
    return file->stream || refuse(path, error);
}

/* The caller checks standard output. */
gboolean output_close(struct output_file *file, GError **error)
{
    if (file->stream && file->stream != stdout) {
        gboolean written = !ferror(file->stream);
        written = fclose(file->stream) == 0 && written;
        if (!*error && (!written || (file->draft && rename(file->draft, file->target) != 0)))
            refuse(file->path, error);
    }
    if (file->draft && *error)
        unlink(file->draft);
    g_free(file->draft);
    g_free(file->target);
    *file = (struct output_file){0};
    return !*error;
}
