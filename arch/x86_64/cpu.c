#include "arch/x86_64/code.h"

#include <stdio.h>
#include <string.h>
#include <ucontext.h>

/* The kernel keeps the TSC as its clock only while it finds it stable and in step across CPUs. */
bool arch_counter_usable(unsigned *shift)
{
    char source[16] = "";
    FILE *file = fopen("/sys/devices/system/clocksource/clocksource0/current_clocksource", "re");
    if (!file)
        return false;
    bool is_tsc = fgets(source, sizeof source, file) && strcmp(source, "tsc\n") == 0;
    fclose(file);
    *shift = 10;
    return is_tsc;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    const greg_t *registers = ((const ucontext_t *)context)->uc_mcontext.gregs;
    *link_register = 0;
    return (struct arch_frame){(uintptr_t)registers[REG_RIP], (uintptr_t)registers[REG_RSP],
                               (uintptr_t)registers[REG_RBP]};
}

/* mov [rsp + OFFSET], REG:  0100_1R00  89  mod_reg_100  24  displacement */
static bool take_save(struct code *code, unsigned *reg, intptr_t *offset)
{
    static const size_t displacement_size[] = {0, 1, 4};
    const uint8_t *at = code->at;
    if (code->end - at < 4 || (at[0] & 0xFB) != 0x48 || at[1] != 0x89 || (at[2] & 7) != 4 ||
        at[2] >> 6 == 3 || at[3] != 0x24)
        return false;
    *reg = (at[0] & 4U) << 1 | (at[2] >> 3 & 7U);
    code->at += 4;
    return take_number(code, displacement_size[at[2] >> 6], offset);
}

struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){STEP_FROM_FP, 2L * WORD, -WORD, -2L * WORD};
}

/* Mono has two prologues. The first is for methods with handlers, stack arguments or localloc:
 *
 *     push rbp                 sub rsp, N             a page at a time, each one touched
 *     mov rbp, rsp             mov [rsp + x], reg     repeated; rbp may be among them
 */
struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    struct code prologue = {code, code + size};
    if (TAKE(&prologue, "\x55\x48\x8B\xEC") || TAKE(&prologue, "\x55\x48\x89\xE5"))
        return arch_trampoline_rule();

    struct step_rule rule = {STEP_UNKNOWN, WORD, -WORD, 0};
    intptr_t number;
    while (take_reservation(&prologue, &number)) {
        rule.base = STEP_FROM_SP;
        rule.sp_offset += number;
        TAKE(&prologue, "\x48\x85\x24\x24"); /* test [rsp], rsp */
    }
    for (unsigned reg; !rule.fp_slot && take_save(&prologue, &reg, &number);)
        if (reg == RBP)
            rule.fp_slot = number - rule.sp_offset;
    return rule;
}

static bool ends_with(const uint8_t *code, size_t size, const void *bytes, size_t count)
{
    return size >= count && memcmp(code + size - count, bytes, count) == 0;
}

/* Whether the instruction at OFFSET returns or jumps away, right after the frame was released. */
static bool is_leaving(const uint8_t *code, size_t size, size_t offset, struct step_rule body)
{
    struct code next = {code + offset, code + size};
    if (!TAKE(&next, "\xC3") && !TAKE(&next, "\xE9") && !TAKE(&next, "\xFF\xE0") &&
        !TAKE(&next, "\x48\xFF\xE0") && !TAKE(&next, "\x41\xFF\xE3"))
        return false;
    if (body.base == STEP_FROM_FP) /* pop rbp, or leave */
        return code[offset - 1] == 0x5D || (code[offset - 1] == 0xC9 && code[offset] == 0xC3);

    uint32_t frame_size = (uint32_t)(body.sp_offset - WORD);
    uint8_t short_add[] = {0x48, 0x83, 0xC4, (uint8_t)frame_size};
    uint8_t long_add[7] = {0x48, 0x81, 0xC4};
    memcpy(long_add + 3, &frame_size, sizeof frame_size);
    return ends_with(code, offset, short_add, sizeof short_add) ||
           ends_with(code, offset, long_add, sizeof long_add);
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    struct step_rule so_far = arch_managed_rule(code, offset);
    if (so_far.base == STEP_UNKNOWN && offset > 0 && code[0] == 0x55)
        return (struct step_rule){STEP_FROM_SP, 2L * WORD, -WORD, -2L * WORD};
    if (so_far.base == STEP_UNKNOWN || is_leaving(code, size, offset, so_far))
        return (struct step_rule){STEP_FROM_SP, WORD, -WORD, 0};
    return so_far;
}
