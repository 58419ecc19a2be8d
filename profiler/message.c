#include "profiler/message.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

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
    if (write(STDERR_FILENO, line, size) < 0)
        return; /* there is nowhere else to say it */
}

const char *message_for_errno(int error)
{
    const char *text = strerrordesc_np(error);
    return text ? text : "unknown error";
}
