/* The bodies of methods and their instructions, as part III of ECMA-335 has them. */
#ifndef PROFILER_ADAPTERS_CORECLR_IL_CODE_H
#define PROFILER_ADAPTERS_CORECLR_IL_CODE_H

#include "format/span.h"
#include "format/wire.h"

enum il_opcode {
    IL_LDARG_0 = 0x02,
    IL_LDARG_1 = 0x03,
    IL_LDNULL = 0x14,
    IL_LDC_I4_0 = 0x16,
    IL_LDC_I4_1 = 0x17,
    IL_LDC_I8 = 0x21,
    IL_DUP = 0x25,
    IL_POP = 0x26,
    IL_CALL = 0x28,
    IL_CALLI = 0x29,
    IL_RET = 0x2A,
    IL_BRFALSE_SHORT = 0x2C,
    IL_BR = 0x38,
    IL_SWITCH = 0x45,
    IL_LDIND_I = 0x4D,
    IL_CALLVIRT = 0x6F,
    IL_LDOBJ = 0x71,
    IL_NEWOBJ = 0x73,
    IL_THROW = 0x7A,
    IL_BOX = 0x8C,
    IL_NEWARR = 0x8D,
    IL_CONV_I = 0xD3,
    IL_ENDFINALLY = 0xDC,
    IL_LEAVE_SHORT = 0xDE,
    IL_PREFIX = 0xFE, /* the first of an opcode's two bytes */
};

/* A signature has the convention, the number of parameters, the result's type, and theirs. */
enum il_signature_byte {
    IL_C_CONVENTION = 1,
    IL_NATIVE_CONVENTION = 9,
    IL_IS_GENERIC = 0x10, /* the number of type parameters then comes next */
    IL_HAS_THIS = 0x20,

    IL_TYPE_VOID = 1,
    IL_TYPE_BOOLEAN = 2,
    IL_TYPE_SBYTE = 4,
    IL_TYPE_INT32 = 8,
    IL_TYPE_POINTER = 0x0F,
    IL_TYPE_INTPTR = 0x18,
    IL_TYPE_OBJECT = 0x1C,
    IL_TYPE_METHOD_PARAMETER = 0x1E,
};

/* A body starts with a tiny header of one byte, or a fat one: flags, the depth of the evaluation
 * stack, the size of the code, and the token of its locals. */
enum {
    IL_FAT_STACK_DEPTH_OFFSET = 2,
    IL_FAT_CODE_SIZE_OFFSET = 4,
    IL_FAT_LOCALS_OFFSET = 8,
    IL_FAT_HEADER_SIZE = 12,
};

bool il_has_tiny_header(struct span body);
struct span il_code_of_body(struct span body);

/* These write at AT, and return the end. The operand has SIZE bytes. */
static inline uint8_t *il_put(uint8_t *at, uint8_t opcode, uint64_t operand, size_t size)
{
    *at = opcode;
    return wire_put_fixed(at + 1, operand, size);
}

static inline uint8_t *il_put_address(uint8_t *at, uintptr_t address)
{
    return il_put(il_put(at, IL_LDC_I8, address, sizeof(uint64_t)), IL_CONV_I, 0, 0);
}

struct il_instruction {
    unsigned opcode;
    uint32_t offset;
    uint32_t end;
};

/* Moves INSTRUCTION, which starts as zeros, on to the next. Fails if that is not whole in CODE. */
bool il_next_instruction(struct span code, struct il_instruction *instruction);

/* Whether it may go on anywhere but at the next instruction. */
bool il_ends_block(unsigned opcode);

#endif
