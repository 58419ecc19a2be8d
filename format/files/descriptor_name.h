/* Names such as /dev/stdout, which mean a descriptor of the process that uses them. */
#ifndef FORMAT_FILES_DESCRIPTOR_NAME_H
#define FORMAT_FILES_DESCRIPTOR_NAME_H

#include <limits.h>
#include <stdlib.h>
#include <string.h>

/* Returns the descriptor that PATH names, or -1 if it is not such a name. */
static inline int descriptor_from_path(const char *path)
{
    static const char *const standard[] = {"/dev/stdin", "/dev/stdout", "/dev/stderr"};
    static const char *const folders[] = {"/dev/fd/", "/proc/self/fd/"};
    for (size_t i = 0; i < sizeof standard / sizeof *standard; i++)
        if (strcmp(path, standard[i]) == 0)
            return (int)i;
    for (size_t i = 0; i < sizeof folders / sizeof *folders; i++) {
        if (strncmp(path, folders[i], strlen(folders[i])) != 0)
            continue;
        const char *digits = path + strlen(folders[i]);
        char *end;
        unsigned long number = strtoul(digits, &end, 10);
        return end > digits && !*end && number <= INT_MAX ? (int)number : -1;
    }
    return -1;
}

#endif
