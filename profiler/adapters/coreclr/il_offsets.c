#include "profiler/adapters/coreclr/il_offsets.h"

#include "profiler/adapters/coreclr/api.h"

#include <stdlib.h>

/* What a range has in place of an IL offset. */
enum {
    RANGE_UNMAPPED = -1,
    RANGE_PROLOGUE = -2,
};

static int earlier_first(const void *a, const void *b)
{
    uint32_t first = ((const struct clr_il_range *)a)->start;
    uint32_t second = ((const struct clr_il_range *)b)->start;
    return (first > second) - (first < second);
}

/* Code without IL counts as part of the statement before it. The exception is at the end of a
 * method or handler, where failed checks of bounds and overflows throw. Any statement may have
 * jumped there. */
static size_t take_ranges(struct code_il_offset *offsets, const struct clr_il_range *ranges,
                          uint32_t range_count)
{
    size_t count = 0;
    for (uint32_t i = 0; i < range_count; i++) {
        int32_t il_offset = (int32_t)ranges[i].il_offset;
        bool is_last = i + 1 == range_count || (int32_t)ranges[i + 1].il_offset == RANGE_PROLOGUE;
        if (il_offset >= 0 && ranges[i].start != ranges[i].end)
            offsets[count++] = (struct code_il_offset){ranges[i].start, ranges[i].il_offset};
        else if (il_offset == RANGE_UNMAPPED && is_last && count > 0)
            offsets[count++] = (struct code_il_offset){ranges[i].start, NO_IL_OFFSET};
    }
    return count;
}

struct code_il_offset *il_offsets_find(struct code_info *code)
{
    uint32_t count = 0;
    if (!CLR(GetILToNativeMapping3, (uintptr_t)code->start, 0, &count, NULL) || count == 0)
        return NULL;
    struct clr_il_range *ranges = calloc(count, sizeof *ranges);
    struct code_il_offset *offsets = calloc(count, sizeof *offsets);
    if (ranges && offsets &&
        CLR(GetILToNativeMapping3, (uintptr_t)code->start, count, &(uint32_t){0}, ranges)) {
        qsort(ranges, count, sizeof *ranges, earlier_first);
        code->il_offsets = offsets;
        code->il_offset_count = take_ranges(offsets, ranges, count);
    }
    free(ranges);
    return offsets;
}
