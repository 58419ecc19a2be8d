/* The ELF files that are loaded into the process. */
#ifndef PROFILER_BASE_LIBRARY_H
#define PROFILER_BASE_LIBRARY_H

#include <limits.h>
#include <stdbool.h>
#include <stdint.h>

struct library {
    uintptr_t bias;  /* run-time addresses less those in the file */
    uint64_t closes; /* how many libraries the process had closed when this one was found */
    char path[PATH_MAX];
    char build_id[2 * 64 + 1]; /* in hexadecimal; empty if it has none */
};

/* Finds the one that has code at PC; LIBRARY may be null. Takes the dynamic linker's lock. */
bool library_find(uintptr_t pc, struct library *library);

#endif
