/* A method has a version of its code for each tier, and for each loop that was replaced. */
#ifndef PROFILER_ADAPTERS_CORECLR_CODE_VERSIONS_H
#define PROFILER_ADAPTERS_CORECLR_CODE_VERSIONS_H

#include "profiler/adapters/coreclr/api.h"

enum {
    CODE_VERSION_LIMIT = 32 /* the earliest come first, and the runtime leaves out any more */
};

struct code_versions {
    uint32_t count;
    uintptr_t starts[CODE_VERSION_LIMIT];
};

static inline struct code_versions code_versions_of(clr_id function)
{
    struct code_versions versions = {0};
    (void)CLR(GetNativeCodeStartAddresses, function, NULL, CODE_VERSION_LIMIT, &versions.count,
              versions.starts);
    if (versions.count > CODE_VERSION_LIMIT)
        versions.count = CODE_VERSION_LIMIT;
    return versions;
}

/* Returns the nearest start of one of FUNCTION's versions at or before PC, or 0. */
static inline uintptr_t code_version_start(clr_id function, uintptr_t pc)
{
    struct code_versions versions = code_versions_of(function);
    uintptr_t start = 0;
    for (uint32_t i = 0; i < versions.count; i++)
        if (start < versions.starts[i] && versions.starts[i] <= pc)
            start = versions.starts[i];
    return start;
}

#endif
