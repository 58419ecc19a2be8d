/* Mono keeps the frame chain, with each record at the bottom of its frame:
 *
 *     fp + N    the caller's sp            stp x29, x30, [sp, #-N]!
 *     fp + 8    the return address         mov x29, sp
 *     fp        the caller's fp
 *
 * The chain alone does not give N, which a native caller's rule needs; the prologue does. A large
 * frame is reserved first, by immediates or through x16 and x17, and the record stored at [sp].
 */
#include "arch/aarch64/code.h"

#include <ucontext.h>

enum {
    MAX_TICKS_PER_SECOND = 4000000,
    LONGEST_EPILOGUE = 6, /* instructions */
};

#define SET_FP 0x910003FDU           /* mov x29, sp */
#define X17_FROM_SP 0x910003F1U      /* mov x17, sp */
#define X17_MINUS_X16 0xCB100231U    /* sub x17, x17, x16 */
#define SP_FROM_X17 0x9100023FU      /* mov sp, x17 */
#define STORE_RECORD 0xA9007BFDU     /* stp x29, x30, [sp] */
#define LOAD_RECORD 0xA9407BFDU      /* ldp x29, x30, [sp] */
#define PUSH_RECORD 0xA9807BFDU      /* stp x29, x30, [sp, #-N]! */
#define POP_RECORD 0xA8C07BFDU       /* ldp x29, x30, [sp], #N */
#define PAIR_OFFSET_BITS 0x003F8000U /* N / WORD in those two, as a signed number of 7 bits */

/* These match an instruction once its MASK has cleared the operands. */
#define SUBTRACT_FROM_SP 0xD10003FFU /* sub sp, sp, #N */
#define SUBTRACT_FROM_SP_MASK 0xFFC003FFU
#define MOVE_TO_X16 0xD2800010U /* movz or movk x16, #N, lsl 0 or 16 */
#define MOVE_TO_X16_MASK 0xDFC0001FU

bool arch_counter_usable(unsigned *shift)
{
    uint64_t frequency;
    __asm__("mrs %0, cntfrq_el0" : "=r"(frequency));
    *shift = 0;
    while ((frequency >> *shift) > MAX_TICKS_PER_SECOND)
        ++*shift;
    return frequency > 0;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    const mcontext_t *registers = &((const ucontext_t *)context)->uc_mcontext;
    *link_register = registers->regs[LINK_REGISTER];
    return (struct arch_frame){registers->pc, registers->sp, registers->regs[FRAME_POINTER]};
}

/* Returns the value of a MOVE_TO_X16, shifted into its place. */
static intptr_t moved_value(uint32_t instruction)
{
    return bit_field(instruction, 5, 16) << (16 * bit_field(instruction, 21, 1));
}

/* Returns the rule that holds once at most SIZE bytes of the prologue have run. */
static struct step_rule run_prologue(const uint8_t *code, size_t size)
{
    struct step_rule rule = {.base = STEP_FROM_SP};
    intptr_t x16 = 0;
    for (size_t at = 0; at + INSTRUCTION_SIZE <= size; at += INSTRUCTION_SIZE) {
        uint32_t instruction = instruction_at(code, at);
        bool pushes = (instruction & ~PAIR_OFFSET_BITS) == PUSH_RECORD;
        if (pushes || instruction == STORE_RECORD) {
            if (pushes)
                rule.sp_offset -= signed_field(instruction, 15, 7) * WORD;
            rule.fp_slot = -rule.sp_offset;
            rule.pc_slot = rule.fp_slot + WORD;
        } else if ((instruction & SUBTRACT_FROM_SP_MASK) == SUBTRACT_FROM_SP) {
            rule.sp_offset += bit_field(instruction, 10, 12);
        } else if ((instruction & MOVE_TO_X16_MASK) == MOVE_TO_X16) {
            x16 |= moved_value(instruction);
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

/* The frame's size is not known, so the caller's stack pointer comes out too low. That does no harm
 * if the caller is managed, because its own rule starts from the frame pointer. */
struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){STEP_FROM_FP, 2L * WORD, -WORD, -2L * WORD};
}

/* Looks back from OFFSET for the start of an epilogue. Once that has loaded the frame record, the
 * return address is in the link register again. */
struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    struct step_rule rule = run_prologue(code, offset < size ? offset : size);
    struct step_rule returning = {STEP_FROM_SP, rule.sp_offset, 0, 0};
    for (size_t back = 1; back <= LONGEST_EPILOGUE && back * INSTRUCTION_SIZE <= offset; back++) {
        uint32_t earlier = instruction_at(code, offset - back * INSTRUCTION_SIZE);
        if (is_branch(earlier))
            break;
        if (earlier == SP_FROM_X17 || (earlier & ~PAIR_OFFSET_BITS) == POP_RECORD)
            returning.sp_offset = 0;
        if (earlier == LOAD_RECORD || (earlier & ~PAIR_OFFSET_BITS) == POP_RECORD)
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
