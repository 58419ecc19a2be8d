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
    LONGEST_PLT_ENTRY = 6,
};

#define SET_FP 0x910003FDU        /* mov x29, sp */
#define X17_FROM_SP 0x910003F1U   /* mov x17, sp */
#define X17_MINUS_X16 0xCB100231U /* sub x17, x17, x16 */
#define SP_FROM_X17 0x9100023FU   /* mov sp, x17 */
#define STORE_RECORD 0xA9007BFDU  /* stp x29, x30, [sp] */
#define LOAD_RECORD 0xA9407BFDU   /* ldp x29, x30, [sp] */

static const struct form push_record = {0xA9807BFD, 0xFFC07FFF};      /* stp x29, x30, [sp, #-N]! */
static const struct form pop_record = {0xA8C07BFD, 0xFFC07FFF};       /* ldp x29, x30, [sp], #N */
static const struct form subtract_from_sp = {0xD10003FF, 0xFFC003FF}; /* sub sp, sp, #N */
static const struct form move_to_x16 = {0xD2800010, 0xDFC0001F}; /* movz or movk, lsl 0 or 16 */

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

/* Returns the value of a move_to_x16, shifted into its place. */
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
        bool pushes = is(instruction, push_record);
        if (pushes || instruction == STORE_RECORD) {
            if (pushes)
                rule.sp_offset -= signed_field(instruction, 15, 7) * WORD;
            rule.fp_slot = -rule.sp_offset;
            rule.pc_slot = rule.fp_slot + WORD;
        } else if (is(instruction, subtract_from_sp)) {
            rule.sp_offset += bit_field(instruction, 10, 12);
        } else if (is(instruction, move_to_x16)) {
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

/* An entry is these four instructions, with hints among them if it is hardened. */
bool arch_has_no_frame_at(const uint8_t *code)
{
    static const struct form load_page = {0x90000010, 0x9F00001F};   /* adrp x16, PAGE */
    static const struct form load_target = {0xF9400211, 0xFFC003FF}; /* ldr x17, [x16, #N] */
    static const struct form add_offset = {0x91000210, 0xFFC003FF};  /* add x16, x16, #N */
    static const struct form jump = {0xD61F0220, 0xFFFFFFFF};        /* br x17 */
    static const struct form hint = {0xD503201F, 0xFFFFF01F};

    for (size_t i = 0; i < LONGEST_PLT_ENTRY; i++) {
        uint32_t next = instruction_at(code, i * INSTRUCTION_SIZE);
        if (!is(next, load_page) && !is(next, load_target) && !is(next, add_offset) &&
            !is(next, hint))
            return is(next, jump);
    }
    return false;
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
        if (earlier == SP_FROM_X17 || is(earlier, pop_record))
            returning.sp_offset = 0;
        if (earlier == LOAD_RECORD || is(earlier, pop_record))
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
