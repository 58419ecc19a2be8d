#include "profiler/base/process.h"

#include "format/events.h"
#include "format/launch/command_line.h"
#include "profiler/base/quiet_signals.h"

#include <argz.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/syscall.h>
#include <unistd.h>

struct address_range process_stack(void)
{
    pthread_attr_t attributes;
    /* For the first thread this reads /proc/self/maps, which QEMU writes to a file beforehand. */
    struct quiet_signals quiet = quiet_signals_begin();
    int error = pthread_getattr_np(pthread_self(), &attributes);
    quiet_signals_end(&quiet);
    if (error)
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

/* A pipe works under every system call filter and emulator, where process_vm_readv() does not. The
 * system call is made directly, as a sanitizer's write() would itself read the memory. */
bool process_read_memory(uintptr_t address, void *copy, size_t size)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC | O_NONBLOCK) != 0)
        return false;
    size_t done = 0;
    for (long count = 1; done < size && count > 0; done += count > 0 ? (size_t)count : 0) {
        count = syscall(SYS_write, ends[1], address + done,
                        size - done < PIPE_BUF ? size - done : PIPE_BUF);
        if (count > 0)
            count = read(ends[0], (char *)copy + done, (size_t)count);
    }
    close(ends[0]);
    close(ends[1]);
    return done == size;
}

bool process_read_file(const char *path, char *text, size_t size)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd < 0)
        return false;
    ssize_t length = read(fd, text, size - 1);
    close(fd);
    text[length > 0 ? length : 0] = '\0';
    return length > 0;
}

bool process_read_thread_file(pid_t tid, const char *name, char *text, size_t size)
{
    char path[64];
    snprintf(path, sizeof path, "/proc/self/task/%d/%s", (int)tid, name);
    return process_read_file(path, text, size);
}

bool process_thread_name(pid_t tid, char name[PROCESS_THREAD_NAME_SIZE])
{
    bool found = process_read_thread_file(tid, "comm", name, PROCESS_THREAD_NAME_SIZE);
    if (found)
        name[strcspn(name, "\n")] = '\0';
    return found;
}

/* The state follows the thread's name, which is in brackets and may hold more of them. */
bool process_thread_is_blocked(pid_t tid)
{
    char text[64];
    const char *name_end =
        process_read_thread_file(tid, "stat", text, sizeof text) ? strrchr(text, ')') : NULL;
    return name_end && strncmp(name_end, ") R", strlen(") R")) != 0;
}

struct signal_quota process_signal_quota(void)
{
    static const char label[] = "\nSigQ:";
    struct rlimit limit = {0};
    getrlimit(RLIMIT_SIGPENDING, &limit);
    char text[4096];
    const char *line = process_read_thread_file(gettid(), "status", text, sizeof text)
                           ? strstr(text, label)
                           : NULL;
    return (struct signal_quota){line ? strtoull(line + strlen(label), NULL, 10) : 0,
                                 limit.rlim_cur};
}

/* Returns the arguments as an argz vector. It reads a little more than a log keeps, so that the log
 * shows a cut. */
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
        if (*size > 0 && arguments[*size - 1] != '\0')
            ++*size; /* the last argument was cut, and ends in the zero that follows it */
    }
    fclose(file);
    return arguments;
}

static struct process_command command;

static void read_command(void)
{
    size_t size;
    char *arguments = read_arguments(&size);
    const char *assembly = command_line_assembly(arguments, size);
    char *name = strdup(assembly ? basename(assembly) : program_invocation_short_name);
    if (name && assembly)
        *strrchr(name, '.') = '\0';
    command.program_name = name;
    command.without_arguments = command_line_program(arguments, size);
    if (arguments)
        argz_stringify(arguments, size, ' ');
    command.whole = arguments;
}

const struct process_command *process_command(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, read_command);
    return &command;
}
