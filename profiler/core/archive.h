/* What the current epoch's ids stand for, so that a stack can be stated again in the next without
 * asking the runtime. It is kept only under rotate=. Every function needs the epoch lock. */
#ifndef PROFILER_CORE_ARCHIVE_H
#define PROFILER_CORE_ARCHIVE_H

#include "profiler/runtime/runtime.h"

enum archive_table {
    ARCHIVED_METHODS,     /* struct method_info * */
    ARCHIVED_CLASSES,     /* struct class_info * */
    ARCHIVED_STACKS,      /* the parent in the high half, and the frame */
    ARCHIVED_LINE_FRAMES, /* the method in the high half, and the IL offset */
    ARCHIVE_TABLE_COUNT
};

struct archive {
    struct archived_ids {
        uint64_t *entries; /* by id */
        uint32_t count;
        uint32_t capacity;
    } tables[ARCHIVE_TABLE_COUNT];
};

void archive_method(uint32_t id, const struct method_info *info);
void archive_class(uint32_t id, const struct class_info *info);
void archive_stack(uint32_t id, uint64_t parent_and_frame);
void archive_line_frame(uint32_t id, uint64_t method_and_il_offset);

/* Hands over all that is kept, and starts afresh. */
struct archive archive_take(void);
uint64_t archive_find(const struct archive *archive, enum archive_table table,
                      uint32_t id); /* or 0 */
void archive_free(struct archive *archive);

#endif
