#include "profiler/adapters/coreclr/il_code.h"

#include "profiler/base/attributes.h"

/* The opcodes that have an operand, by rising number. */
static const struct {
    uint16_t first;
    uint16_t last;
    uint8_t operand_size;
} operands[] = {
    {0x0E, 0x13, 1},     /* ldarg.s to stloc.s */
    {0x1F, 0x1F, 1},     /* ldc.i4.s */
    {0x20, 0x20, 4},     /* ldc.i4 */
    {0x21, 0x21, 8},     /* ldc.i8 */
    {0x22, 0x22, 4},     /* ldc.r4 */
    {0x23, 0x23, 8},     /* ldc.r8 */
    {0x27, 0x29, 4},     /* jmp, call, calli */
    {0x2B, 0x37, 1},     /* short branches */
    {0x38, 0x45, 4},     /* long branches, and the count of a switch's targets */
    {0x6F, 0x75, 4},     /* callvirt to isinst */
    {0x79, 0x79, 4},     /* unbox */
    {0x7B, 0x81, 4},     /* ldfld to stobj */
    {0x8C, 0x8D, 4},     /* box, newarr */
    {0x8F, 0x8F, 4},     /* ldelema */
    {0xA3, 0xA5, 4},     /* ldelem, stelem, unbox.any */
    {0xC2, 0xC2, 4},     /* refanyval */
    {0xC6, 0xC6, 4},     /* mkrefany */
    {0xD0, 0xD0, 4},     /* ldtoken */
    {0xDD, 0xDD, 4},     /* leave */
    {0xDE, 0xDE, 1},     /* leave.s */
    {0xFE06, 0xFE07, 4}, /* ldftn, ldvirtftn */
    {0xFE09, 0xFE0E, 2}, /* ldarg to stloc */
    {0xFE12, 0xFE12, 1}, /* unaligned. */
    {0xFE15, 0xFE16, 4}, /* initobj, constrained. */
    {0xFE19, 0xFE19, 1}, /* no. */
    {0xFE1C, 0xFE1C, 4}, /* sizeof */
};

bool il_has_tiny_header(struct span body)
{
    enum {
        KIND_MASK = 3,
        KIND_TINY = 2,
    };
    return (span_number(body, 0, 1) & KIND_MASK) == KIND_TINY;
}

struct span il_code_of_body(struct span body)
{
    return il_has_tiny_header(body)
               ? span_from(body, 1)
               : span_part(body, IL_FAT_HEADER_SIZE, span_u32(body, IL_FAT_CODE_SIZE_OFFSET));
}

static size_t operand_size(unsigned opcode)
{
    for (size_t i = 0; i < ARRAY_LENGTH(operands) && operands[i].first <= opcode; i++)
        if (opcode <= operands[i].last)
            return operands[i].operand_size;
    return 0;
}

bool il_next_instruction(struct span code, struct il_instruction *instruction)
{
    uint64_t end = instruction->end;
    unsigned opcode = (unsigned)span_number(code, end++, 1);
    if (opcode == IL_PREFIX)
        opcode = opcode << 8 | (unsigned)span_number(code, end++, 1);
    if (opcode == IL_SWITCH)
        end += span_u32(code, end) * (uint64_t)sizeof(uint32_t);
    end += operand_size(opcode);
    *instruction = (struct il_instruction){opcode, instruction->end, (uint32_t)end};
    return end <= code.size;
}

bool il_ends_block(unsigned opcode)
{
    return (IL_RET <= opcode && opcode <= IL_SWITCH) || opcode == IL_THROW ||
           (IL_ENDFINALLY <= opcode && opcode <= IL_LEAVE_SHORT);
}
