/* Mono's names, as both the module and the reader of Mono's own logs need them. */
#ifndef FORMAT_MONO_NAMES_H
#define FORMAT_MONO_NAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define IS_WRAPPER(name, kind) (strncmp(name, "(wrapper " kind, sizeof "(wrapper " kind - 1) == 0)

/* Which allocator and helpers serve a `new` or a `lock` varies from one run of it to the next, so
 * stacks leave them out. */
static inline bool mono_name_is_hidden(const char *name)
{
    return IS_WRAPPER(name, "alloc)") ||
           (IS_WRAPPER(name, "") &&
            (strstr(name, ":__icall_wrapper_") || strstr(name, " string:FastAllocateString ") ||
             strstr(name, ":interp_in")));
}

/* SECTION has one bit set, from bit 8 on. */
static inline const char *mono_counter_section_name(uint64_t section)
{
    static const char *const names[] = {"JIT",      "GC",         "Metadata", "Generics",
                                        "Security", "Runtime",    "System",   "Performance",
                                        "Profiler", "Interpreter"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (section >> 8 >> i & 1)
            return names[i];
    return "";
}

/* The reverse, or 0. */
static inline uint64_t mono_counter_section_named(const char *name)
{
    for (uint64_t section = 1 << 8; *mono_counter_section_name(section); section <<= 1)
        if (strcmp(name, mono_counter_section_name(section)) == 0)
            return section;
    return 0;
}

#endif
