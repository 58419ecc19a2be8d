#include "profiler/process.h"

#include "format/events.h"

#include <argz.h>
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Returns the arguments as an argz vector; a little over what a log keeps, so that a cut shows. */
static char *read_arguments(size_t *size)
{
    enum {
        LIMIT = LOG_TEXT_LIMIT + 2
    };
    *size = 0;
    FILE *file = fopen("/proc/self/cmdline", "re");
    if (!file)
        return NULL;
    char *arguments = calloc(1, LIMIT + 1);
    if (arguments) {
        *size = fread(arguments, 1, LIMIT, file);
        *size += *size > 0 && arguments[*size - 1] != '\0';
    }
    fclose(file);
    return arguments;
}

char *process_command(void)
{
    size_t size;
    char *arguments = read_arguments(&size);
    if (arguments)
        argz_stringify(arguments, size, ' ');
    return arguments;
}

static bool is_assembly(const char *argument)
{
    const char *ending = strrchr(argument, '.');
    return argument[0] != '-' && ending &&
           (strcasecmp(ending, ".exe") == 0 || strcasecmp(ending, ".dll") == 0);
}

char *process_program_name(void)
{
    size_t size;
    char *arguments = read_arguments(&size);
    char *argument = argz_next(arguments, size, NULL);
    while (argument && !is_assembly(argument))
        argument = argz_next(arguments, size, argument);
    if (argument)
        *strrchr(argument, '.') = '\0';
    char *name = strdup(argument ? basename(argument) : program_invocation_short_name);
    free(arguments);
    return name;
}
