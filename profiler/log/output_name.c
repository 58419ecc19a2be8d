#include "profiler/log/output_name.h"

#include "profiler/base/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

static void put_time(FILE *out)
{
    time_t now = time(NULL);
    struct tm parts;
    char text[32];
    if (gmtime_r(&now, &parts) && strftime(text, sizeof text, "%Y%m%d%H%M%S", &parts))
        fputs(text, out);
}

static void put_program_name(FILE *out)
{
    const char *name = process_command()->program_name;
    if (name)
        fputs(name, out);
}

static bool put_placeholder(FILE *out, char letter, const char *pid)
{
    switch (letter) {
    case 'p':
        if (pid)
            fputs(pid, out);
        else
            fprintf(out, "%d", (int)getpid());
        return true;
    case 't':
        put_time(out);
        return true;
    case 'n':
        put_program_name(out);
        return true;
    case '%':
        fputc('%', out);
        return true;
    default:
        return false;
    }
}

char *output_name_expand(const char *pattern, const char *pid)
{
    char *name = NULL;
    size_t size;
    FILE *out = open_memstream(&name, &size);
    if (!out)
        return NULL;
    for (const char *at = pattern; *at; at++) {
        if (*at == '%' && put_placeholder(out, at[1], pid))
            at++;
        else
            fputc(*at, out);
    }
    fclose(out);
    return name;
}

bool output_name_has_pid(const char *pattern)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == 'p')
            return true;
    return false;
}
