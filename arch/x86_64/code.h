/* Reads the few instructions that build and release frames. */
#ifndef ARCH_X86_64_CODE_H
#define ARCH_X86_64_CODE_H

#include "arch/arch.h"

#include <string.h>

enum {
    WORD = 8,
    RBP = 5 /* the register's number in an instruction */
};

/* Instructions, or their first bytes where an operand follows. IMM8, IMM32, DISP8 and DISP32 give
 * the size of that operand. */
#define PUSH_RBP "\x55"
#define POP_RBP "\x5D"
#define MOV_RBP_RSP "\x48\x8B\xEC"
#define MOV_RBP_RSP_ALTERNATE "\x48\x89\xE5" /* the same instruction, as C compilers encode it */
#define LEA_RBP_RSP_DISP8 "\x48\x8D\x6C\x24"
#define LEA_RBP_RSP_DISP32 "\x48\x8D\xAC\x24"
#define LEA_R11_RSP_DISP32 "\x4C\x8D\x9C\x24"
#define MOV_RSP_R11 "\x49\x8B\xE3"
#define SUB_RSP_IMM8 "\x48\x83\xEC"
#define SUB_RSP_IMM32 "\x48\x81\xEC"
#define ADD_RSP_IMM8 "\x48\x83\xC4"
#define ADD_RSP_IMM32 "\x48\x81\xC4"
#define TOUCH_STACK "\x48\x85\x24\x24" /* test [rsp], rsp */
#define ENDBR64 "\xF3\x0F\x1E\xFA"
#define LEAVE "\xC9"
#define RET "\xC3"
#define JMP_DISP32 "\xE9"
#define JMP_THROUGH_RIP "\xFF\x25" /* jmp [rip + disp32] */
#define JMP_RAX "\xFF\xE0"
#define JMP_R11 "\x41\xFF\xE3"

/* Prefixes. W makes the operands 64 bits wide, and B selects one of r8 to r15. */
#define REX_B "\x41"
#define REX_W "\x48"
#define REX_WB "\x49"

/* The fields of the ModRM byte, which follows many opcodes: two bits, three and three. */
static inline unsigned modrm_mode(uint8_t byte)
{
    return byte >> 6;
}

static inline unsigned modrm_reg(uint8_t byte)
{
    return (byte >> 3) & 7U;
}

static inline unsigned modrm_rm(uint8_t byte)
{
    return byte & 7U;
}

/* Machine code that is still to be read. Each take_ function advances it past what it matches. */
struct code {
    const uint8_t *at;
    const uint8_t *end;
};

static inline bool take_bytes(struct code *code, const char *bytes, size_t size)
{
    if ((size_t)(code->end - code->at) < size || memcmp(code->at, bytes, size) != 0)
        return false;
    code->at += size;
    return true;
}
#define TAKE(code, literal) take_bytes(code, literal, sizeof(literal) - 1)

/* Reads a non-negative immediate or displacement of 0, 1 or 4 bytes. */
static inline bool take_number(struct code *code, size_t size, intptr_t *number)
{
    if ((size_t)(code->end - code->at) < size || (size > 0 && code->at[size - 1] >= 0x80))
        return false;
    *number = 0;
    memcpy(number, code->at, size);
    code->at += size;
    return true;
}

/* Reads `sub rsp, N`, and sets SIZE to N. */
static inline bool take_reservation(struct code *code, intptr_t *size)
{
    if (TAKE(code, SUB_RSP_IMM8))
        return take_number(code, 1, size);
    return TAKE(code, SUB_RSP_IMM32) && take_number(code, 4, size);
}

static inline bool take_mov_rbp_rsp(struct code *code)
{
    return TAKE(code, MOV_RBP_RSP) || TAKE(code, MOV_RBP_RSP_ALTERNATE);
}

static inline bool has_bytes_before(const uint8_t *code, size_t offset, size_t distance,
                                    const char *bytes, size_t size)
{
    return offset >= distance && memcmp(code + offset - distance, bytes, size) == 0;
}

/* Whether the bytes just before OFFSET are LITERAL and an operand of OPERAND_SIZE bytes. */
#define FOLLOWS(code, offset, literal, operand_size)                              \
    has_bytes_before(code, offset, sizeof(literal) - 1 + (operand_size), literal, \
                     sizeof(literal) - 1)

#endif
