#include "profiler/process.h"

#include "format/events.h"

#include <argz.h>
#include <errno.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct address_range process_stack(void)
{
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0)
        return (struct address_range){1, 1};
    void *start;
    size_t size;
    pthread_attr_getstack(&attributes, &start, &size);
    pthread_attr_destroy(&attributes);
    return (struct address_range){(uintptr_t)start, (uintptr_t)start + size};
}

void process_each_mapping(void (*visit)(struct address_range mapping, const char *rest, void *data),
                          void *data)
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *rest;
        uintptr_t start = strtoul(line, &rest, 16);
        uintptr_t end = *rest == '-' ? strtoul(rest + 1, &rest, 16) : start;
        visit((struct address_range){start, end}, rest, data);
    }
    free(line);
    fclose(maps);
}

bool process_thread_name(pid_t tid, char name[PROCESS_THREAD_NAME_SIZE])
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/comm", (int)tid);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool found = fgets(name, PROCESS_THREAD_NAME_SIZE, file);
    fclose(file);
    if (found)
        name[strcspn(name, "\n")] = '\0';
    return found;
}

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
