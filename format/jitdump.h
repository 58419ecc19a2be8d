/* The jitdump format of Linux perf. Integers are in the writer's byte order. */
#ifndef FORMAT_JITDUMP_H
#define FORMAT_JITDUMP_H

#include <stdint.h>

enum {
    JITDUMP_MAGIC = 0x4A695444,
    JITDUMP_VERSION = 1,
    JITDUMP_COUNTER_TIMESTAMPS = 1, /* the only flag */
};

enum jitdump_id {
    JITDUMP_LOAD,
    JITDUMP_MOVE,
    JITDUMP_DEBUG_INFO,
    JITDUMP_CLOSE,
    JITDUMP_UNWINDING_INFO,
};

struct jitdump_header {
    uint32_t magic, version, size, elf_machine, reserved, pid;
    uint64_t timestamp, flags;
};

struct jitdump_record {
    uint32_t id, size;
    uint64_t timestamp; /* CLOCK_MONOTONIC */
};

/* Followed by the name, a zero byte, and the code. */
struct jitdump_load {
    uint32_t pid, tid;
    uint64_t vma, address, code_size, index;
};

struct jitdump_move {
    uint32_t pid, tid;
    uint64_t vma, old_address, new_address, code_size, index;
};

/* Followed by the lines. */
struct jitdump_debug_info {
    uint64_t address, line_count;
};

/* Followed by the file's name and a zero byte. */
struct jitdump_line {
    uint64_t address;
    uint32_t line, discriminator;
};

/* Followed by the data. */
struct jitdump_unwinding_info {
    uint64_t data_size, header_size, mapped_size;
};

_Static_assert(sizeof(struct jitdump_header) == 40 && sizeof(struct jitdump_load) == 40 &&
                   sizeof(struct jitdump_move) == 48 && sizeof(struct jitdump_line) == 16,
               "the format has no padding");

#endif
