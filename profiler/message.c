#include "profiler/message.h"

#include "profiler/quiet_signals.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum {
    PATIENCE_MS = 1000
};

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
    if (poll(&(struct pollfd){.fd = STDERR_FILENO, .events = POLLOUT}, 1, PATIENCE_MS) != 0)
        (void)!write(STDERR_FILENO, line, size);
    quiet_signals_end(&quiet);
    errno = host_errno;
}

const char *message_for_errno(int error)
{
    const char *text = strerrordesc_np(error);
    return text ? text : "unknown error";
}
