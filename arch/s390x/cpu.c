/* A function saves its registers in its caller's frame. Mono's also store a back chain:
 *
 *     caller's sp + 112   r14, the return address
 *     caller's sp +  88   r11, the frame pointer
 *     ...
 *     sp                  the caller's sp
 *
 *     stmg %r6,%r14,48(%r15)   the Mono inside .NET saves r15 too
 *     lgr  %r12,%r15           if some arguments are on the stack
 *     lgr  %r11,%r15
 *     aghi %r15,-N             from 32 KiB up: several of these, or one agfi in .NET
 *     stg  %r11,0(%r15)
 *     lgr  %r1,%r11            if any of f8 to f15 is used,
 *     aghi %r1,-M
 *     std  %f8,0(%r1)          once for each of them
 *     lgr  %r11,%r15           with handlers or localloc
 *     ...
 *     aghi %r15,N              again in one step or more
 *     ldy  %f8,-M(%r15)        once for each
 *     lmg  %r6,%r14,48(%r15)
 *     br   %r14
 *
 * A tail call may put its target in r1 before the lmg, and reloads f8 to f15 after it.
 *
 * An exception handler runs on top of the frames that are being unwound, and only r11 points to its
 * method's frame. The back chain would lead through those dead frames, so the rule of a method that
 * sets r11 starts from r11. */
#include "arch/arch.h"

#include <ucontext.h>

enum {
    FRAME_POINTER = 11,
    LINK_REGISTER = 14,
    STACK_POINTER = 15,
    TICK_SHIFT = 11, /* 2048 counts are 500 ns */
    R11_SLOT = 88,
    R14_SLOT = 112,
    LONG_INSTRUCTION = 6,
};

/* An instruction as one big-endian number, in which the bits of OPERANDS may have any value. */
struct form {
    size_t size;
    uint64_t bits;
    uint64_t operands;
};

/* clang-format off */
static const struct form
    save_registers    = {6, 0xEB6EF0300024, 0x000100000000}, /* stmg %r6,%r14 or %r15,48(%r15) */
    restore_registers = {6, 0xEB6EF0300004, 0},              /* lmg %r6,%r14,48(%r15) */
    copy_sp           = {4, 0xB904000F,     0x000000F0},     /* lgr %rX,%r15 */
    set_fp            = {4, 0xB90400BF,     0},              /* lgr %r11,%r15 */
    add_short_to_sp   = {4, 0xA7FB0000,     0x0000FFFF},     /* aghi %r15,N */
    add_long_to_sp    = {6, 0xC2F800000000, 0x0000FFFFFFFF}, /* agfi %r15,N */
    store_chain       = {6, 0xE300F0000024, 0x00F000000000}, /* stg %rX,0(%r15) */
    copy_to_r1        = {4, 0xB9040010,     0x0000000F},     /* lgr %r1,%rX */
    add_to_r1         = {4, 0xA71B0000,     0x0000FFFF},     /* aghi %r1,N */
    load_r1           = {6, 0xE31000000004, 0x000FFFFFFF00}, /* lg %r1,D(%rX,%rY) */
    set_half_of_r1    = {6, 0xC01800000000, 0x0001FFFFFFFF}, /* iihf or iilf %r1,N */
    point_r1          = {6, 0xC01000000000, 0x0000FFFFFFFF}, /* larl %r1,N */
    jump_to_r1        = {2, 0x07F1,         0},              /* br %r1 */
    save_float        = {4, 0x60801000,     0x00700FFF},     /* std %f8 to %f15,D(%r1) */
    restore_float     = {6, 0xED80F0000065, 0x00700FFFFF00}; /* ldy %f8 to %f15,D(%r15) */
/* clang-format on */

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

/* A place in SIZE bytes of code. */
struct cursor {
    const uint8_t *code;
    size_t size;
    size_t at;
    uint64_t operands; /* of the instruction that was taken last */
};

/* Moves past the next instruction if it has that form. */
static bool take(struct cursor *in, struct form form)
{
    if (in->at + form.size > in->size)
        return false;
    uint64_t bits = 0;
    for (size_t i = 0; i < form.size; i++)
        bits = bits << 8 | in->code[in->at + i];
    if ((bits & ~form.operands) != form.bits)
        return false;
    in->operands = bits & form.operands;
    in->at += form.size;
    return true;
}

static void take_all(struct cursor *in, struct form form)
{
    while (take(in, form))
        continue;
}

/* Moves past the instructions that add to the stack pointer, and returns their sum. */
static intptr_t take_sp_changes(struct cursor *in)
{
    for (intptr_t sum = 0;;) {
        if (take(in, add_short_to_sp))
            sum += (int16_t)in->operands;
        else if (take(in, add_long_to_sp))
            sum += (int32_t)in->operands;
        else
            return sum;
    }
}

/* An entry is larl, lg and br. As each leads on to the next, only code is read. */
bool arch_has_no_frame_at(const uint8_t *code)
{
    struct cursor in = {.code = code, .size = 2 * LONG_INSTRUCTION + jump_to_r1.size};
    if (*code == point_r1.bits >> 40)
        take(&in, point_r1);
    if (code[in.at] == load_r1.bits >> 40)
        take(&in, load_r1);
    return take(&in, jump_to_r1);
}

/* The rule once the registers are saved, where the caller's sp is DISTANCE above BASE. */
static struct step_rule saved_rule(enum step_base base, intptr_t distance)
{
    return (struct step_rule){base, distance, R14_SLOT, R11_SLOT};
}

struct step_rule arch_trampoline_rule(void)
{
    return saved_rule(STEP_FROM_CHAIN, 0);
}

/* If SIZE ends within the prologue, this is the rule that holds there. */
struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    struct cursor in = {.code = code, .size = size};
    if (!take(&in, save_registers))
        return (struct step_rule){.base = STEP_UNKNOWN};
    take_all(&in, copy_sp);
    intptr_t frame_size = -take_sp_changes(&in);
    if (in.at == size) /* the back chain is not stored yet */
        return saved_rule(STEP_FROM_SP, frame_size);
    if (!take(&in, store_chain)) /* some trampolines store it later */
        return arch_trampoline_rule();
    if (take(&in, copy_to_r1) && take(&in, add_to_r1))
        take_all(&in, save_float);
    return take(&in, set_fp) ? saved_rule(STEP_FROM_FP, frame_size) : arch_trampoline_rule();
}

/* Whether an epilogue has restored the registers before OFFSET. A tail call has some long
 * instructions between that and its jump. */
static bool has_restored_registers(const uint8_t *code, size_t offset)
{
    for (; offset >= LONG_INSTRUCTION; offset -= LONG_INSTRUCTION) {
        struct cursor in = {.code = code, .size = offset, .at = offset - LONG_INSTRUCTION};
        if (!take(&in, restore_float) && !take(&in, load_r1) && !take(&in, set_half_of_r1))
            return take(&in, restore_registers);
    }
    return false;
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    struct step_rule rule = arch_managed_rule(code, offset < size ? offset : size);
    if (rule.base == STEP_UNKNOWN || has_restored_registers(code, offset))
        return (struct step_rule){.base = STEP_FROM_SP};

    /* Once an epilogue has moved the stack pointer, the back chain is no longer there. */
    struct cursor in = {.code = code, .size = size, .at = offset};
    intptr_t rest_of_frame = take_sp_changes(&in);
    take(&in, copy_to_r1);
    take_all(&in, restore_float);
    return take(&in, restore_registers) ? saved_rule(STEP_FROM_SP, rest_of_frame) : rule;
}

/* The frame pointer is a copy of the stack pointer. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return 0;
}
