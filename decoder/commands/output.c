#include "decoder/commands/output.h"

#include "decoder/model/error.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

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

gboolean output_check(const char *path, char **logs, GError **error)
{
    for (; path && *logs; logs++)
        if (is_same_file(path, *logs))
            return FAIL_USAGE(error, "-o %s would overwrite the log; choose another name", path);
    return TRUE;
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
    return FAIL(error, "cannot write %s: %s; choose another place with -o", path,
                g_strerror(errno));
}

FILE *output_open(const char *path, GError **error)
{
    FILE *out = is_standard(path) ? stdout : fopen(path, "we");
    if (!out)
        refuse(path, error);
    return out;
}

/* main() checks standard output. */
gboolean output_close(FILE *out, const char *path, GError **error)
{
    gboolean written = !ferror(out);
    return out == stdout || (fclose(out) == 0 && written) || refuse(path, error);
}
