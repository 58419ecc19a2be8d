/* A function saves its registers in its caller's frame. Mono's also store a back chain:
 *
 *     caller's sp + 112   r14, the return address     stmg %r6,%r14,48(%r15)
 *     caller's sp +  88   r11, the frame pointer      lgr  %r11,%r15
 *     ...                                             aghi %r15,-N     once or more
 *     sp                  the caller's sp             stg  %r11,0(%r15)
 *                                                     lgr  %r11,%r15   with handlers or localloc
 *
 * An exception handler runs on top of the frames that are being unwound, and only r11 points to its
 * method's frame. The back chain would lead through those dead frames, so the rule of a method that
 * sets r11 starts from r11. */
#include "arch/arch.h"

#include <string.h>
#include <ucontext.h>

enum {
    FRAME_POINTER = 11,
    LINK_REGISTER = 14,
    STACK_POINTER = 15,
    TICK_SHIFT = 11, /* 2048 counts are 500 ns */
    R11_SLOT = 88,
    R14_SLOT = 112,
    LONG_INSTRUCTION = 6,  /* the size of stmg, lmg and stg */
    SHORT_INSTRUCTION = 4, /* the size of lgr and aghi */
};

#define SAVE_REGISTERS "\xEB\x6E\xF0\x30\x00\x24"    /* stmg %r6,%r14,48(%r15) */
#define RESTORE_REGISTERS "\xEB\x6E\xF0\x30\x00\x04" /* lmg %r6,%r14,48(%r15) */
#define SET_FP "\xB9\x04\x00\xBF"                    /* lgr %r11,%r15 */
#define ADD_TO_SP "\xA7\xFB"                         /* aghi %r15,N; two bytes of N follow */

/* The time-of-day clock counts 4096 to the microsecond, alike on every CPU of a machine. */
bool arch_counter_usable(unsigned *shift)
{
    *shift = TICK_SHIFT;
    return true;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *link_register = registers->gregs[LINK_REGISTER];
    return (struct arch_frame){registers->psw.addr, registers->gregs[STACK_POINTER],
                               registers->gregs[FRAME_POINTER]};
}

static bool has_instruction_at(const uint8_t *code, size_t size, size_t offset,
                               const char *instruction)
{
    return offset + LONG_INSTRUCTION <= size &&
           memcmp(code + offset, instruction, LONG_INSTRUCTION) == 0;
}

struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){STEP_FROM_CHAIN, 0, R14_SLOT, R11_SLOT};
}

/* Sets FRAME_SIZE to what the prologue's aghi instructions before LIMIT reserve, and returns the
 * offset after them. */
static size_t read_frame_size(const uint8_t *code, size_t limit, intptr_t *frame_size)
{
    size_t at = LONG_INSTRUCTION + SHORT_INSTRUCTION;
    *frame_size = 0;
    while (at + SHORT_INSTRUCTION <= limit &&
           memcmp(code + at, ADD_TO_SP, sizeof ADD_TO_SP - 1) == 0) {
        *frame_size -= (int16_t)(code[at + 2] << 8 | code[at + 3]);
        at += SHORT_INSTRUCTION;
    }
    return at;
}

struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    if (!has_instruction_at(code, size, 0, SAVE_REGISTERS))
        return (struct step_rule){.base = STEP_UNKNOWN};
    struct step_rule by_fp = {STEP_FROM_FP, 0, R14_SLOT, R11_SLOT};
    size_t after_chain = read_frame_size(code, size, &by_fp.sp_offset) + LONG_INSTRUCTION;
    bool sets_fp = after_chain + SHORT_INSTRUCTION <= size &&
                   memcmp(code + after_chain, SET_FP, SHORT_INSTRUCTION) == 0;
    return sets_fp ? by_fp : arch_trampoline_rule();
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    if (offset < LONG_INSTRUCTION || !has_instruction_at(code, size, 0, SAVE_REGISTERS) ||
        has_instruction_at(code, size, offset - LONG_INSTRUCTION, RESTORE_REGISTERS))
        return (struct step_rule){.base = STEP_FROM_SP};

    /* The registers are saved, but the back chain is no longer at sp, or not stored yet. */
    struct step_rule unchained = {STEP_FROM_SP, 0, R14_SLOT, R11_SLOT};
    if (has_instruction_at(code, size, offset, RESTORE_REGISTERS) ||
        read_frame_size(code, offset, &unchained.sp_offset) >= offset)
        return unchained;
    return arch_managed_rule(code, offset);
}

/* The frame pointer is a copy of the stack pointer. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return 0;
}
