/* Methods and classes whose descriptions the recorder keeps itself. Using them needs no runtime,
 * so any thread can, and they outlive whatever the runtime frees. */
#ifndef PROFILER_RUNTIME_METADATA_COPY_H
#define PROFILER_RUNTIME_METADATA_COPY_H

#include "profiler/base/attributes.h"
#include "profiler/runtime/runtime.h"

/* Each returns one block for free(), or null. It serves as a key for named_runtime. */
struct method_info *named_method_new(const struct method_info *info);
struct class_info *named_class_new(const struct class_info *info);

/* Also one block. Null if COUNT is 0, too. */
struct code_line *named_lines_new(const struct code_line *lines, size_t count);

/* Its objects are pointers to their uint64_t size. Whoever needs stacks adds a walker. */
extern INTERNAL const struct runtime named_runtime;

#endif
