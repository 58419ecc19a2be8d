/* What the name of an assembly tells of whose code it is. */
#ifndef FORMAT_ASSEMBLY_NAMES_H
#define FORMAT_ASSEMBLY_NAMES_H

#include <stdbool.h>
#include <string.h>

/* Whether FAMILY is the whole of NAME, or the part before a dot. */
static inline bool is_in_family(const char *name, const char *family)
{
    size_t length = strlen(family);
    return strncmp(name, family, length) == 0 && (!name[length] || name[length] == '.');
}

static inline bool is_framework_assembly(const char *name)
{
    static const char *const families[] = {"mscorlib", "netstandard", "System", "Microsoft",
                                           "FSharp.Core"};
    for (size_t i = 0; i < sizeof families / sizeof *families; i++)
        if (is_in_family(name, families[i]))
            return true;
    return false;
}

#endif
