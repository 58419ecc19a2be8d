/* Mono as the recorder sees it. A method's key is its MonoMethod, a class's key is a MonoVTable. */
#ifndef PROFILER_ADAPTERS_MONO_METADATA_H
#define PROFILER_ADAPTERS_MONO_METADATA_H

#include "format/mono_names.h"
#include "profiler/adapters/mono/api.h"
#include "profiler/runtime/runtime.h"

extern INTERNAL const struct runtime mono_runtime;

/* If not, the module's own threads can neither collect nor look up precompiled code. */
bool mono_can_attach_helper_threads(void);

/* Whether that is the name of the library that defines System.Object, in Mono or in .NET. */
bool mono_is_core_library(const char *image_name);

struct image_info mono_describe_image(MonoImage *image);
struct code_info mono_describe_code(MonoJitInfo *code);

static inline uint64_t mono_aligned_size(uint64_t size)
{
    enum {
        OBJECT_ALIGNMENT = 8
    };
    return (size + OBJECT_ALIGNMENT - 1) & ~(uint64_t)(OBJECT_ALIGNMENT - 1);
}

#endif
