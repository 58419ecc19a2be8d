#include "arch/x86_64/code.h"

#include <stdio.h>
#include <string.h>
#include <ucontext.h>

enum {
    TICK_SHIFT = 10 /* 1024 cycles are 250 to 500 ns at 2 to 4 GHz */
};

/* The kernel keeps the TSC as its clock only while it finds it stable and in step across CPUs. */
bool arch_counter_usable(unsigned *shift)
{
    char source[16] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    bool is_tsc = fgets(source, sizeof source, file) && strcmp(source, "tsc\n") == 0;
    fclose(file);
    *shift = TICK_SHIFT;
    return is_tsc;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    *link_register = 0;
    return (struct arch_frame){(uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP],
                               (uintptr_t)registers[REG_RBP]};
}

/* Reads `mov [rsp + OFFSET], REG`. That is a REX.W prefix, whose R bit is the high bit of REG, then
 * the opcode, a ModRM byte, a SIB byte and the displacement. */
static bool take_save(struct code *code, unsigned *reg, intptr_t *offset)
{
    enum {
        PREFIX_W = 0x48,
        PREFIX_R_BIT = 0x04,
        MOV_TO_MEMORY = 0x89,
        RM_HAS_SIB = 4,
        MODE_REGISTER = 3,
        SIB_RSP = 0x24,
        FIXED_SIZE = 4
    };
    static const size_t displacement_size[] = {0, 1, 4}; /* by mode */
    if (code->end - code->at < FIXED_SIZE)
        return false;
    uint8_t prefix = code->at[0];
    uint8_t opcode = code->at[1];
    uint8_t modrm = code->at[2];
    uint8_t sib = code->at[3];
    if ((prefix & ~PREFIX_R_BIT) != PREFIX_W || opcode != MOV_TO_MEMORY ||
        modrm_rm(modrm) != RM_HAS_SIB || modrm_mode(modrm) == MODE_REGISTER || sib != SIB_RSP)
        return false;
    *reg = (prefix & PREFIX_R_BIT ? 8U : 0U) + modrm_reg(modrm);
    code->at += FIXED_SIZE;
    return take_number(code, displacement_size[modrm_mode(modrm)], offset);
}

struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){STEP_FROM_FP, 2L * WORD, -WORD, -2L * WORD};
}

/* A byte is read only if those before it say that there is one. */
static bool begins_with(const uint8_t *code, const char *bytes)
{
    while (*bytes && *code == (uint8_t)*bytes)
        code++, bytes++;
    return !*bytes;
}

bool arch_has_no_frame_at(const uint8_t *code)
{
    static const char start_of_init[] =
        "\x48\x83\xEC\x08\x48\x8B\x05"; /* sub rsp, 8; mov rax, [rip + N] */
    return begins_with(code, JMP_THROUGH_RIP) || begins_with(code, start_of_init) ||
           begins_with(code, PUSH_RBP MOV_RBP_RSP_ALTERNATE);
}

/* Mono has two prologues. The left one is for methods with handlers, stack arguments or localloc:
 *
 *     push rbp                 sub rsp, N             a page at a time, each one touched
 *     mov rbp, rsp             mov [rsp + x], reg     repeated; rbp may be among them
 */
struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    struct code prologue = {code, code + size};
    if (TAKE(&prologue, PUSH_RBP MOV_RBP_RSP) || TAKE(&prologue, PUSH_RBP MOV_RBP_RSP_ALTERNATE))
        return arch_trampoline_rule();

    struct step_rule rule = {STEP_UNKNOWN, WORD, -WORD, 0};
    intptr_t number;
    while (take_reservation(&prologue, &number)) {
        rule.base = STEP_FROM_SP;
        rule.sp_offset += number;
        TAKE(&prologue, TOUCH_STACK);
    }
    unsigned reg;
    while (!rule.fp_slot && take_save(&prologue, &reg, &number))
        if (reg == RBP)
            rule.fp_slot = number - rule.sp_offset;
    return rule;
}

/* Whether the instruction at OFFSET returns or jumps away, right after the frame was released. */
static bool is_leaving(const uint8_t *code, size_t size, size_t offset, struct step_rule body)
{
    struct code next = {code + offset, code + size};
    bool returns = TAKE(&next, RET);
    if (!returns && !TAKE(&next, JMP_DISP32) && !TAKE(&next, JMP_RAX) &&
        !TAKE(&next, REX_W JMP_RAX) && !TAKE(&next, JMP_R11))
        return false;
    if (body.base == STEP_FROM_FP)
        return FOLLOWS(code, offset, POP_RBP, 0) || (returns && FOLLOWS(code, offset, LEAVE, 0));

    uint32_t frame_size = (uint32_t)(body.sp_offset - WORD);
    if (FOLLOWS(code, offset, ADD_RSP_IMM8, 1) && code[offset - 1] == (uint8_t)frame_size)
        return true;
    return FOLLOWS(code, offset, ADD_RSP_IMM32, sizeof frame_size) &&
           memcmp(code + offset - sizeof frame_size, &frame_size, sizeof frame_size) == 0;
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    struct step_rule so_far = arch_managed_rule(code, offset);
    struct code executed = {code, code + offset};
    if (so_far.base == STEP_UNKNOWN && TAKE(&executed, PUSH_RBP)) /* but rbp is not set yet */
        return (struct step_rule){STEP_FROM_SP, 2L * WORD, -WORD, -2L * WORD};
    if (so_far.base == STEP_UNKNOWN || is_leaving(code, size, offset, so_far))
        return (struct step_rule){STEP_FROM_SP, WORD, -WORD, 0};
    return so_far;
}
