#include "profiler/adapters/mono/sequence_points.h"

#include "format/wire.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

/* The start of a MonoJitInfo in Mono 6. No function returns its last member. */
struct jit_info_layout {
    const void *method;
    const void *next;
    const uint8_t *start;
    uint32_t unwind_info;
    uint32_t size;
    uint32_t flags;
    const void *gc_info;
    const uint8_t *sequence_points;
};

/* The table begins with a varint that has its size above these flags. Each point then has two
 * signed varints, the steps of its IL offset and of its native offset. */
enum {
    TABLE_IS_FOR_DEBUGGER = 1, /* the points have more fields */
    TABLE_FOLLOWS = 2,         /* else a pointer to it does */
    TABLE_FLAG_BITS = 2,
    LONGEST_VARINT = 4,
};

static bool has_known_layout;

/* The layout is known from 6.8 on. That also leaves out the Mono inside .NET 6, which calls
 * itself 6.0. */
static void check_version(void)
{
    char *version = mono.get_runtime_build_info ? mono.get_runtime_build_info() : NULL;
    has_known_layout = version && strncmp(version, "6.", strlen("6.")) == 0 &&
                       strtol(version + strlen("6."), NULL, 10) >= 8;
    mono.free(version);
}

static bool find_table(const struct code_info *code, MonoJitInfo *jit_info,
                       struct wire_input *table)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, check_version);
    const struct jit_info_layout *layout = (const struct jit_info_layout *)jit_info;
    if (!has_known_layout || layout->method != code->method || layout->start != code->start ||
        layout->size != code->size || !layout->sequence_points)
        return false;
    *table = (struct wire_input){layout->sequence_points, layout->sequence_points + LONGEST_VARINT};
    uint64_t header;
    if (!wire_get_varint(table, &header) ||
        (header & (TABLE_IS_FOR_DEBUGGER | TABLE_FOLLOWS)) != TABLE_FOLLOWS)
        return false;
    table->end = table->at + (header >> TABLE_FLAG_BITS);
    return true;
}

static bool take_step(struct wire_input *table, uint32_t *value)
{
    uint64_t step;
    if (!wire_get_varint(table, &step))
        return false;
    *value += (uint32_t)(step >> 1 ^ -(step & 1));
    return true;
}

void mono_read_sequence_points(struct code_info *code, MonoJitInfo *jit_info)
{
    struct wire_input table;
    if (!find_table(code, jit_info, &table))
        return;
    size_t most = (size_t)(table.end - table.at) / 2;
    struct code_il_offset *offsets = calloc(most + 1, sizeof *offsets);
    size_t count = 0;
    struct code_il_offset point = {0};
    while (offsets && take_step(&table, &point.il_offset) && take_step(&table, &point.offset))
        if (point.offset < code->size && (count == 0 || offsets[count - 1].offset <= point.offset))
            offsets[count++] = point;
    code->il_offsets = offsets;
    code->il_offset_count = count;
}

/* The only public way to one of these offsets is a line of a stack trace, such as
 * "at Shop.Add (int) [0x0001c] in <mvid>:0". */
uint32_t mono_il_offset_at(const void *method, uintptr_t native_offset)
{
    static const char marker[] = ") [0x";
    MonoDomain *domain = mono.domain_get();
    if (!domain || !mono.debug_print_stack_frame || !mono.method_get_token((MonoMethod *)method))
        return NO_IL_OFFSET;
    char *text =
        mono.debug_print_stack_frame((MonoMethod *)method, (uint32_t)native_offset, domain);
    const char *found = text ? strstr(text, marker) : NULL;
    uint32_t il_offset = found ? (uint32_t)strtoul(found + strlen(marker), NULL, 16) : NO_IL_OFFSET;
    mono.free(text);
    return il_offset;
}
