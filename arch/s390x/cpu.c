/* A function saves its registers in its caller's frame, and Mono's also store a back chain:
 *
 *     caller's sp + 112   r14, the return address         stmg %r6,%r14,48(%r15)
 *     caller's sp +  88   r11, the frame pointer          lgr  %r11,%r15
 *     ...                                                 aghi %r15,-N     once or more
 *     sp                  the caller's sp                 stg  %r11,0(%r15)
 *                                                         lgr  %r11,%r15   with handlers or
 * localloc
 *
 * A handler runs on top of the frames being unwound, with only r11 pointing to its method's frame.
 * There the chain would lead through those frames, so a method that sets r11 is left by way of r11.
 */
#include "arch/arch.h"

#include <string.h>
#include <ucontext.h>

enum {
    R11_SLOT = 88,
    R14_SLOT = 112,
    SAVE_SIZE = 6, /* of stmg, lmg and stg */
    STEP_SIZE = 4, /* of lgr and aghi */
};

#define SAVE_REGISTERS "\xEB\x6E\xF0\x30\x00\x24"
#define SET_FP "\xB9\x04\x00\xBF"
#define RESTORE_REGISTERS "\xEB\x6E\xF0\x30\x00\x04"

/* The time-of-day clock counts 4096 to the microsecond, alike on every CPU of a machine. */
bool arch_counter_usable(unsigned *shift)
{
    *shift = 11;
    return true;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *link_register = registers->gregs[14];
    return (struct arch_frame){registers->psw.addr, registers->gregs[15], registers->gregs[11]};
}

static bool has_at(const uint8_t *code, size_t size, size_t offset, const char *instruction)
{
    return offset + SAVE_SIZE <= size && memcmp(code + offset, instruction, SAVE_SIZE) == 0;
}

struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){STEP_FROM_CHAIN, 0, R14_SLOT, R11_SLOT};
}

/* Adds up the aghi instructions before LIMIT, and returns the offset after them. */
static size_t read_frame_size(const uint8_t *code, size_t limit, intptr_t *frame_size)
{
    size_t at = SAVE_SIZE + STEP_SIZE;
    for (*frame_size = 0; at + STEP_SIZE <= limit && code[at] == 0xA7 && code[at + 1] == 0xFB;
         at += STEP_SIZE)
        *frame_size -= (int16_t)(code[at + 2] << 8 | code[at + 3]);
    return at;
}

struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    if (!has_at(code, size, 0, SAVE_REGISTERS))
        return (struct step_rule){.base = STEP_UNKNOWN};
    struct step_rule by_fp = {STEP_FROM_FP, 0, R14_SLOT, R11_SLOT};
    size_t after_chain = read_frame_size(code, size, &by_fp.sp_offset) + SAVE_SIZE;
    bool sets_fp =
        after_chain + STEP_SIZE <= size && memcmp(code + after_chain, SET_FP, STEP_SIZE) == 0;
    return sets_fp ? by_fp : arch_trampoline_rule();
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    if (offset < SAVE_SIZE || !has_at(code, size, 0, SAVE_REGISTERS) ||
        has_at(code, size, offset - SAVE_SIZE, RESTORE_REGISTERS))
        return (struct step_rule){.base = STEP_FROM_SP};

    /* The registers are saved, but the back chain is no longer at sp, or not stored yet. */
    struct step_rule unchained = {STEP_FROM_SP, 0, R14_SLOT, R11_SLOT};
    if (has_at(code, size, offset, RESTORE_REGISTERS) ||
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
