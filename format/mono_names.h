/* The names that Mono gives to wrappers and to sections of counters. Both the module and the reader
 * of Mono's own logs need them. */
#ifndef FORMAT_MONO_NAMES_H
#define FORMAT_MONO_NAMES_H

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

#define IS_WRAPPER(name, kind) (strncmp(name, "(wrapper " kind, sizeof "(wrapper " kind - 1) == 0)

/* Whether stacks leave this method out. These are the allocators and helpers behind a `new` or a
 * `lock`, and which of them runs varies from one execution to the next. */
static inline bool mono_name_is_hidden(const char *name)
{
    if (!IS_WRAPPER(name, ""))
        return false;
    return IS_WRAPPER(name, "alloc)") || strstr(name, ":__icall_wrapper_") ||
           strstr(name, " string:FastAllocateString ") || strstr(name, ":interp_in");
}

enum {
    MONO_FIRST_SECTION_BIT = 8
};

/* Mono gives each section of counters one bit. Returns the name of SECTION, or "" if it is unknown.
 */
static inline const char *mono_counter_section_name(uint64_t section)
{
    static const char *const names[] = {"JIT",      "GC",         "Metadata", "Generics",
                                        "Security", "Runtime",    "System",   "Performance",
                                        "Profiler", "Interpreter"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if ((section >> (MONO_FIRST_SECTION_BIT + i)) & 1)
            return names[i];
    return "";
}

/* Returns the bit of the section with that name, or 0. */
static inline uint64_t mono_counter_section_named(const char *name)
{
    for (uint64_t section = 1 << MONO_FIRST_SECTION_BIT; *mono_counter_section_name(section);
         section <<= 1)
        if (strcmp(name, mono_counter_section_name(section)) == 0)
            return section;
    return 0;
}

#endif
