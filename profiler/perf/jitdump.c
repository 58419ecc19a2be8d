#include "profiler/perf/jitdump.h"

#include "format/jitdump.h"
#include "profiler/base/clock.h"

#include <elf.h>
#include <string.h>
#include <unistd.h>

#define PUT(out, type, ...) fwrite(&(struct type){__VA_ARGS__}, sizeof(struct type), 1, out)

void jitdump_put_header(FILE *out)
{
    PUT(out, jitdump_header, JITDUMP_MAGIC, JITDUMP_VERSION, sizeof(struct jitdump_header),
        ARCH_ELF_MACHINE, 0, (uint32_t)getpid(), clock_ns(CLOCK_MONOTONIC), 0);
}

static void put_record(FILE *out, enum jitdump_id id, size_t body_size)
{
    PUT(out, jitdump_record, id, (uint32_t)(sizeof(struct jitdump_record) + body_size),
        clock_ns(CLOCK_MONOTONIC));
}

static const struct code_line *line_or_last(const struct code_info *code, size_t index)
{
    return &code->lines[index < code->line_count ? index : code->line_count - 1];
}

/* perf's line table runs from the first entry to the last, so the first is moved back over the
 * prologue, and the last is repeated at the end of the code. */
static void put_debug_info(FILE *out, const struct code_info *code)
{
    size_t count = code->line_count;
    size_t size = sizeof(struct jitdump_debug_info);
    for (size_t i = 0; i <= count; i++)
        size += sizeof(struct jitdump_line) + strlen(line_or_last(code, i)->file) + 1;
    put_record(out, JITDUMP_DEBUG_INFO, size);
    PUT(out, jitdump_debug_info, (uintptr_t)code->start, count + 1);
    for (size_t i = 0; i <= count; i++) {
        const struct code_line *line = line_or_last(code, i);
        size_t offset = i == 0 ? 0 : i == count ? code->size : line->offset;
        PUT(out, jitdump_line, (uintptr_t)code->start + offset, line->line, 0);
        fwrite(line->file, strlen(line->file) + 1, 1, out);
    }
}

/* An .eh_frame_hdr without entries, which sends unwinders along the frame pointers. Real tables
 * would have to be mapped behind the code, where perf lets them hide the next method. */
static void put_unwinding_info(FILE *out)
{
    enum {
        HEADER_VERSION = 1,
        PC_RELATIVE_INT32 = 0x1B, /* DWARF's codes for how the header's fields are stored */
        PLAIN_UINT32 = 0x03,
        DATA_RELATIVE_INT32 = 0x3B,
    };
    static const uint8_t empty_header[20] = {HEADER_VERSION, PC_RELATIVE_INT32, PLAIN_UINT32,
                                             DATA_RELATIVE_INT32};
    put_record(out, JITDUMP_UNWINDING_INFO,
               sizeof(struct jitdump_unwinding_info) + sizeof empty_header);
    PUT(out, jitdump_unwinding_info, sizeof empty_header, sizeof empty_header, 0);
    fwrite(empty_header, sizeof empty_header, 1, out);
}

void jitdump_put_load(FILE *out, const char *name, const struct code_info *code, uint64_t index)
{
    if (code->line_count > 0)
        put_debug_info(out, code);
    put_unwinding_info(out);
    put_record(out, JITDUMP_LOAD, sizeof(struct jitdump_load) + strlen(name) + 1 + code->size);
    PUT(out, jitdump_load, (uint32_t)getpid(), (uint32_t)gettid(), (uintptr_t)code->start,
        (uintptr_t)code->start, code->size, index);
    fwrite(name, strlen(name) + 1, 1, out);
    fwrite(code->start, 1, code->size, out);
}

void jitdump_put_move(FILE *out, const struct code_info *code, const uint8_t *from, uint64_t index)
{
    put_record(out, JITDUMP_MOVE, sizeof(struct jitdump_move));
    PUT(out, jitdump_move, (uint32_t)getpid(), (uint32_t)gettid(), (uintptr_t)code->start,
        (uintptr_t)from, (uintptr_t)code->start, code->size, index);
}

void jitdump_put_close(FILE *out)
{
    put_record(out, JITDUMP_CLOSE, 0);
}
