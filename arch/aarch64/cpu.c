/* Mono keeps the frame chain, with each record at the bottom of its frame:
 *
 *     fp + N    the caller's sp            stp x29, x30, [sp, #-N]!
 *     fp + 8    the return address         mov x29, sp
 *     fp        the caller's fp
 *
 * The chain alone does not give N, which a native caller's rule needs; the prologue does. A large
 * frame is reserved first, by immediates or through x16 and x17, and the record stored at [sp].
 */
#include "arch/arch.h"

#include <endian.h>
#include <string.h>
#include <ucontext.h>

enum {
    WORD = 8,
    INSTRUCTION_SIZE = 4,
    SHORTEST_TICKS_PER_SECOND = 4000000,
    LONGEST_EPILOGUE = 6,
};

#define SET_FP 0x910003FDU      /* mov x29, sp */
#define X17_FROM_SP 0x910003F1U /* mov x17, sp */
#define X17_MINUS_X16 0xCB100231U
#define SP_FROM_X17 0x9100023FU
#define STORE_RECORD 0xA9007BFDU /* stp x29, x30, [sp] */
#define LOAD_RECORD 0xA9407BFDU
#define PUSH_RECORD 0xA9807BFDU /* stp x29, x30, [sp, #-N]! */
#define POP_RECORD 0xA8C07BFDU
#define PAIR_OFFSET 0x003F8000U

bool arch_counter_usable(unsigned *shift)
{
    uint64_t frequency;
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    for (*shift = 0; frequency >> *shift > SHORTEST_TICKS_PER_SECOND;)
        ++*shift;
    return frequency > 0;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *link_register = registers->regs[30];
    return (struct arch_frame){registers->pc, registers->sp, registers->regs[29]};
}

static uint32_t instruction_at(const uint8_t *code, size_t offset)
{
    uint32_t instruction;
    memcpy(&instruction, code + offset, sizeof instruction);
    return le32toh(instruction);
}

/* The rule after the prologue has run for at most SIZE bytes. */
static struct step_rule run_prologue(const uint8_t *code, size_t size)
{
    struct step_rule rule = {.base = STEP_FROM_SP};
    intptr_t x16 = 0;
    for (size_t at = 0; at + INSTRUCTION_SIZE <= size; at += INSTRUCTION_SIZE) {
        uint32_t instruction = instruction_at(code, at);
        bool pushes = (instruction & ~PAIR_OFFSET) == PUSH_RECORD;
        if (pushes || instruction == STORE_RECORD) {
            rule.sp_offset += pushes ? (128 - (intptr_t)(instruction >> 15 & 0x7F)) * WORD : 0;
            rule.fp_slot = -rule.sp_offset;
            rule.pc_slot = rule.fp_slot + WORD;
        } else if ((instruction & 0xFFC003FF) == 0xD10003FF) { /* sub sp, sp, #N */
            rule.sp_offset += instruction >> 10 & 0xFFF;
        } else if ((instruction & 0xDFC0001F) ==
                   0xD2800010) { /* movz or movk x16, #N, lsl 0 or 16 */
            x16 |= (intptr_t)(instruction >> 5 & 0xFFFF) << (instruction >> 17 & 16);
        } else if (instruction == SP_FROM_X17) {
            rule.sp_offset += x16;
        } else if (instruction != X17_FROM_SP && instruction != X17_MINUS_X16) {
            rule.base = instruction == SET_FP && rule.fp_slot ? STEP_FROM_FP : STEP_FROM_SP;
            break;
        }
    }
    return rule;
}

struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    struct step_rule rule = run_prologue(code, size);
    return rule.base == STEP_FROM_FP ? rule : (struct step_rule){.base = STEP_UNKNOWN};
}

/* The stack pointer comes out too low, which managed callers never mind. */
struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){STEP_FROM_FP, 2L * WORD, -WORD, -2L * WORD};
}

static bool is_branch(uint32_t instruction)
{
    return (instruction & 0x1C000000) == 0x14000000;
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    struct step_rule rule = run_prologue(code, offset < size ? offset : size);
    struct step_rule returning = {STEP_FROM_SP, rule.sp_offset, 0, 0};
    for (size_t back = 1; back <= LONGEST_EPILOGUE && back * INSTRUCTION_SIZE <= offset; back++) {
        uint32_t earlier = instruction_at(code, offset - back * INSTRUCTION_SIZE);
        if (is_branch(earlier))
            break;
        if (earlier == SP_FROM_X17 || (earlier & ~PAIR_OFFSET) == POP_RECORD)
            returning.sp_offset = 0;
        if (earlier == LOAD_RECORD || (earlier & ~PAIR_OFFSET) == POP_RECORD)
            return returning;
    }
    return rule;
}

/* The frame record is at the bottom of the frame, unless the function passes arguments on the
 * stack. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return 0;
}
