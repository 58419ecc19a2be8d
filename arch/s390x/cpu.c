/* A function saves its registers in its caller's frame, and Mono's also store a back chain:
 *
 *     caller's sp + 112   r14, the return address         stmg %r6,%r14,48(%r15)
 *     caller's sp +  88   r11, the frame pointer          lgr  %r11,%r15
 *     ...                                                 aghi %r15,-N     once or more
 *     sp                  the caller's sp                 stg  %r11,0(%r15)
 */
#include "arch/arch.h"

#include <string.h>
#include <ucontext.h>

enum {
    R11_SLOT = 88,
    R14_SLOT = 112,
    SAVE_SIZE = 6, /* of the stmg, and of the lmg */
    STEP_SIZE = 4, /* of lgr and aghi */
};

#define SAVE_REGISTERS "\xEB\x6E\xF0\x30\x00\x24"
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

struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    return has_at(code, size, 0, SAVE_REGISTERS) ? arch_trampoline_rule()
                                                 : (struct step_rule){.base = STEP_UNKNOWN};
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    if (offset < SAVE_SIZE || !has_at(code, size, 0, SAVE_REGISTERS) ||
        has_at(code, size, offset - SAVE_SIZE, RESTORE_REGISTERS))
        return (struct step_rule){.base = STEP_FROM_SP};

    /* The registers are saved, but the back chain is not stored yet, or no longer at sp. */
    struct step_rule unchained = {STEP_FROM_SP, 0, R14_SLOT, R11_SLOT};
    size_t at = SAVE_SIZE + STEP_SIZE;
    if (offset <= at || has_at(code, size, offset, RESTORE_REGISTERS))
        return unchained;
    for (; at < offset && code[at] == 0xA7 && code[at + 1] == 0xFB; at += STEP_SIZE)
        unchained.sp_offset -= (int16_t)(code[at + 2] << 8 | code[at + 3]);
    return at == offset ? unchained : arch_trampoline_rule();
}
