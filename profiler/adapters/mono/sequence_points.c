#include "profiler/adapters/mono/sequence_points.h"

#include "format/wire.h"
#include "profiler/base/process.h"

#include <errno.h>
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
    MOST_BYTES_PER_CODE_BYTE = 8,
    FIRST_READ = 256, /* holds most tables whole */
    SMALLEST_PAGE = 4096,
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

/* Null if the runtime has none, or its layout is not known. */
static const uint8_t *find_table(const struct code_info *code, MonoJitInfo *jit_info)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, check_version);
    const struct jit_info_layout *layout = (const struct jit_info_layout *)jit_info;
    return has_known_layout && layout->method == code->method && layout->start == code->start &&
                   layout->size == code->size
               ? layout->sequence_points
               : NULL;
}

/* When a method is compiled twice, as by two threads or through a static constructor, Mono frees
 * the second table but keeps the pointer. So the table may be gone, and is only ever read as a
 * copy. Returns that copy, which the caller frees, or null. */
static uint8_t *copy_table(uintptr_t address, size_t code_size, struct wire_input *points)
{
    uint8_t start[FIRST_READ];
    size_t start_size = SMALLEST_PAGE - address % SMALLEST_PAGE;
    start_size = start_size < sizeof start ? start_size : sizeof start;
    if (!process_read_memory(address, start, start_size))
        return NULL;
    struct wire_input input = {start, start + start_size};
    uint64_t header;
    if (!wire_get_varint(&input, &header) ||
        (header & (TABLE_IS_FOR_DEBUGGER | TABLE_FOLLOWS)) != TABLE_FOLLOWS ||
        header >> TABLE_FLAG_BITS > code_size * MOST_BYTES_PER_CODE_BYTE)
        return NULL;
    size_t size = (size_t)(header >> TABLE_FLAG_BITS);
    uint8_t *copy = malloc(size + 1);
    if (!copy)
        return NULL;
    if (size <= (size_t)(input.end - input.at)) {
        memcpy(copy, input.at, size);
    } else if (!process_read_memory(address + (size_t)(input.at - start), copy, size)) {
        free(copy);
        return NULL;
    }
    *points = (struct wire_input){copy, copy + size};
    return copy;
}

static bool take_step(struct wire_input *table, uint32_t *value)
{
    uint64_t step;
    if (!wire_get_varint(table, &step))
        return false;
    *value += (uint32_t)(step >> 1 ^ -(step & 1));
    return true;
}

/* Returns 0 unless all of TABLE is points within the code, which freed memory hardly ever is. */
static size_t take_points(struct wire_input table, size_t code_size, struct code_il_offset *offsets)
{
    size_t count = 0;
    for (struct code_il_offset point = {0}; table.at < table.end;) {
        if (!take_step(&table, &point.il_offset) || !take_step(&table, &point.offset) ||
            point.offset > code_size)
            return 0;
        if (point.offset < code_size && (count == 0 || offsets[count - 1].offset <= point.offset))
            offsets[count++] = point;
    }
    return count;
}

void mono_read_sequence_points(struct code_info *code, MonoJitInfo *jit_info)
{
    const uint8_t *original = find_table(code, jit_info);
    int host_errno = errno;
    struct wire_input table;
    uint8_t *copy = original ? copy_table((uintptr_t)original, code->size, &table) : NULL;
    struct code_il_offset *offsets =
        copy ? calloc((size_t)(table.end - table.at) / 2 + 1, sizeof *offsets) : NULL;
    code->il_offsets = offsets;
    code->il_offset_count = offsets ? take_points(table, code->size, offsets) : 0;
    free(copy);
    errno = host_errno;
}

/* Spelling a frame reads the MVID of its image, which an emitted one does not have. */
static bool can_spell_frame(MonoMethod *method)
{
    return mono.debug_print_stack_frame && mono.image_is_dynamic && mono.method_get_token(method) &&
           !mono.image_is_dynamic(mono.class_get_image(mono.method_get_class(method)));
}

/* The only public way to one of these offsets is a line of a stack trace, such as
 * "at Shop.Add (int) [0x0001c] in <mvid>:0". */
uint32_t mono_il_offset_at(const void *method, uintptr_t native_offset)
{
    static const char marker[] = ") [0x";
    MonoDomain *domain = mono.domain_get();
    if (!domain || !can_spell_frame((MonoMethod *)method))
        return NO_IL_OFFSET;
    char *text =
        mono.debug_print_stack_frame((MonoMethod *)method, (uint32_t)native_offset, domain);
    const char *found = text ? strstr(text, marker) : NULL;
    uint32_t il_offset = found ? (uint32_t)strtoul(found + strlen(marker), NULL, 16) : NO_IL_OFFSET;
    mono.free(text);
    return il_offset;
}
