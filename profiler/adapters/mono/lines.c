#include "profiler/adapters/mono/lines.h"

#include "profiler/adapters/mono/sequence_points.h"

#include <stdlib.h>
#include <string.h>

/* The public header leaves MonoDebugLineNumberEntry opaque. */
struct offset_pair {
    uint32_t il;
    uint32_t native;
};

static bool can_find_il_offsets(void)
{
    return mono.debug_enabled && mono.debug_find_method && mono.debug_free_method_jit_info;
}

static bool can_find_lines(void)
{
    return mono.debug_lookup_method && mono.debug_lookup_source_location &&
           mono.debug_free_source_location;
}

bool mono_lines_enable(void)
{
    if (!can_find_il_offsets() || !mono.debug_init)
        return false;
    if (!mono.debug_enabled())
        mono.debug_init(MONO_DEBUG_FORMAT_MONO);
    return true;
}

static int by_offset(const void *a, const void *b)
{
    uint32_t first = ((const struct code_line *)a)->offset;
    uint32_t second = ((const struct code_line *)b)->offset;
    return (first > second) - (first < second);
}

static int by_native_offset(const void *a, const void *b)
{
    const struct code_il_offset *first = a;
    const struct code_il_offset *second = b;
    return first->offset != second->offset
               ? (first->offset > second->offset) - (first->offset < second->offset)
               : (first->il_offset > second->il_offset) - (first->il_offset < second->il_offset);
}

static size_t read_il_offsets(const MonoDebugMethodJitInfo *compiled, size_t code_size,
                              struct code_il_offset *offsets)
{
    const struct offset_pair *pairs = (const struct offset_pair *)compiled->line_numbers;
    size_t count = 0;
    for (uint32_t i = 0; i < compiled->num_line_numbers; i++)
        if (pairs[i].native < code_size && pairs[i].il <= INT32_MAX)
            offsets[count++] = (struct code_il_offset){pairs[i].native, pairs[i].il};
    qsort(offsets, count, sizeof *offsets, by_native_offset);
    return count;
}

/* Mono 5.14 has only debug_lookup_source_location(), which decodes the method's whole table each
 * time. */
static MonoDebugSourceLocation *locate(MonoMethod *method, MonoDebugMethodInfo *source,
                                       struct offset_pair at)
{
    return mono.debug_method_lookup_location
               ? mono.debug_method_lookup_location(source, (int)at.il)
               : mono.debug_lookup_source_location(method, at.native, mono.domain_get());
}

static size_t read_lines(MonoMethod *method, MonoDebugMethodInfo *source,
                         const MonoDebugMethodJitInfo *compiled, size_t code_size,
                         struct code_line *lines)
{
    const struct offset_pair *pairs = (const struct offset_pair *)compiled->line_numbers;
    size_t count = 0;
    for (uint32_t i = 0; i < compiled->num_line_numbers; i++) {
        MonoDebugSourceLocation *location = locate(method, source, pairs[i]);
        if (!location)
            continue;
        char *file = location->source_file && location->row > 0 && pairs[i].native < code_size
                         ? strdup(location->source_file)
                         : NULL;
        if (file)
            lines[count++] = (struct code_line){pairs[i].native, location->row, file};
        mono.debug_free_source_location(location);
    }
    qsort(lines, count, sizeof *lines, by_offset);
    return count;
}

static void find_in_debug_info(struct code_info *code)
{
    MonoMethod *method = (MonoMethod *)code->method;
    MonoDebugMethodJitInfo *compiled = mono.debug_find_method(method, mono.domain_get());
    if (!compiled)
        return;
    struct code_il_offset *offsets = calloc(compiled->num_line_numbers + 1, sizeof *offsets);
    code->il_offsets = offsets;
    code->il_offset_count = offsets ? read_il_offsets(compiled, code->size, offsets) : 0;

    MonoDebugMethodInfo *source = can_find_lines() ? mono.debug_lookup_method(method) : NULL;
    struct code_line *lines = source ? calloc(compiled->num_line_numbers + 1, sizeof *lines) : NULL;
    code->lines = lines;
    code->line_count = lines ? read_lines(method, source, compiled, code->size, lines) : 0;
    mono.debug_free_method_jit_info(compiled);
}

void mono_lines_find(struct code_info *code, MonoJitInfo *jit_info)
{
    if (!mono.method_get_token((MonoMethod *)code->method))
        return;
    if (can_find_il_offsets() && mono.debug_enabled())
        find_in_debug_info(code);
    else
        mono_read_sequence_points(code, jit_info);
}

void mono_lines_release(struct code_info *code)
{
    for (size_t i = 0; i < code->line_count; i++)
        free((char *)code->lines[i].file);
    free((struct code_line *)code->lines);
    free((struct code_il_offset *)code->il_offsets);
}
