/* Methods and classes whose descriptions the recorder keeps itself. Using them needs no runtime,
 * so any thread can, and they outlive whatever the runtime frees. */
#ifndef PROFILER_RUNTIME_METADATA_COPY_H
#define PROFILER_RUNTIME_METADATA_COPY_H

#include "profiler/base/attributes.h"
#include "profiler/runtime/runtime.h"

/* Each returns one block for free(), or null. It serves as a key for metadata_copy_runtime. */
struct method_info *method_info_copy(const struct method_info *info);
struct class_info *class_info_copy(const struct class_info *info);

/* Returns one block for free(), or null if that fails or COUNT is 0. */
struct code_line *code_lines_copy(const struct code_line *lines, size_t count);

/* Describes such copies. An object is a pointer to its size, a uint64_t. It has no walk_stack(). */
extern INTERNAL const struct runtime metadata_copy_runtime;

#endif
