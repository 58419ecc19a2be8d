#include "profiler/base/message.h"

#include "profiler/base/quiet_signals.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 1000
};

/* Standard error as it was when the module was loaded. */
static struct stat standard_error;

/* If descriptor 2 is marked close-on-exec, it was not inherited. The program started without a
 * standard error, and has opened some other file under that number. */
__attribute__((constructor)) static void note_standard_error(void)
{
    if (fcntl(STDERR_FILENO, F_GETFD) == 0)
        fstat(STDERR_FILENO, &standard_error);
}

/* A daemon closes descriptor 2, and the next file that it opens gets that number. */
static bool is_standard_error_unchanged(void)
{
    struct stat now;
    return fstat(STDERR_FILENO, &now) == 0 && now.st_dev == standard_error.st_dev &&
           now.st_ino == standard_error.st_ino;
}

void message(const char *format, ...)
{
    char line[1024] = "logprof: ";
    size_t size = strlen(line);
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line + size, sizeof line - size, format, arguments);
    va_end(arguments);

    for (; line[size]; size++)
        if ((unsigned char)line[size] < ' ' || line[size] == 0x7F)
            line[size] = '?';
    line[size++] = '\n';
    /* Standard error may be the very pipe that is closed or stalled, and there is nowhere else to
     * say it. */
    int host_errno = errno;
    struct quiet_signals quiet = quiet_signals_begin();
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, PATIENCE_MS) != 0 &&
        is_standard_error_unchanged())
        (void)!write(STDERR_FILENO, line, size);
    quiet_signals_end(&quiet);
    errno = host_errno;
}

const char *message_for_errno(int error)
{
    const char *text = strerrordesc_np(error);
    return text ? text : "unknown error";
}
