/* Reading A64 machine code. */
#ifndef ARCH_AARCH64_CODE_H
#define ARCH_AARCH64_CODE_H

#include "arch/arch.h"

#include <endian.h>
#include <string.h>

enum {
    WORD = 8,
    INSTRUCTION_SIZE = 4,
    FRAME_POINTER = 29,
    LINK_REGISTER = 30,
};

static inline uint32_t instruction_at(const uint8_t *code, size_t offset)
{
    uint32_t instruction;
    memcpy(&instruction, code + offset, sizeof instruction);
    return le32toh(instruction);
}

/* An instruction is of a form if it has those bits once the mask has cleared its operands. */
struct form {
    uint32_t bits;
    uint32_t mask;
};

static inline bool is(uint32_t instruction, struct form form)
{
    return (instruction & form.mask) == form.bits;
}

/* Returns the COUNT bits of INSTRUCTION that start at bit LOWEST. */
static inline intptr_t bit_field(uint32_t instruction, unsigned lowest, unsigned count)
{
    return (instruction >> lowest) & ((1U << count) - 1);
}

/* Like bit_field(), for a number in two's complement. */
static inline intptr_t signed_field(uint32_t instruction, unsigned lowest, unsigned count)
{
    return bit_field(instruction, lowest, count - 1) -
           (bit_field(instruction, lowest + count - 1, 1) << (count - 1));
}

/* Whether INSTRUCTION is a jump, a call, a return or a trap. System instructions, such as hints
 * and barriers, are encoded in the same group. */
static inline bool is_branch(uint32_t instruction)
{
    enum {
        BRANCH_GROUP = 5, /* in bits 26 to 28 */
        SYSTEM = 0xD5,    /* in the highest byte */
    };
    return bit_field(instruction, 26, 3) == BRANCH_GROUP && bit_field(instruction, 24, 8) != SYSTEM;
}

#endif
