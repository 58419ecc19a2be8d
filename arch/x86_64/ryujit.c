/* CoreCLR's prologues. A method either keeps the frame chain, or leaves rbp alone:
 *
 *     push rbp                      push reg       repeated
 *     push reg      repeated        sub rsp, N
 *     sub rsp, N
 *     lea rbp, [rsp + M]            points to the saved rbp
 *
 * A handler runs on its method's rbp, so the step out of it leads to that method's caller. */
#include "arch/x86_64/code.h"

enum {
    LONGEST_PROLOGUE = 96, /* bytes */
    PUSH = 0x50,           /* these two opcodes have a register in their REGISTER_BITS */
    POP = 0x58,
    REGISTER_BITS = 7,
    INDIRECT_JUMP = 4, /* in the ModRM byte's reg field, after INDIRECT_OPCODE */
};

#define INDIRECT_OPCODE "\xFF"

/* Reads a push or a pop, as OPCODE says, and sets REG to its register. */
static bool take_register(struct code *code, uint8_t opcode, unsigned *reg)
{
    struct code rest = *code;
    unsigned high = TAKE(&rest, REX_B) ? 8 : 0;
    if (rest.at == rest.end || (*rest.at & ~REGISTER_BITS) != opcode)
        return false;
    *reg = high + (*rest.at++ & REGISTER_BITS);
    *code = rest;
    return true;
}

/* Returns the offset just after the instruction that sets rbp, or 0 if there is none. BELOW_RBP is
 * set to the distance from rsp up to rbp. */
static size_t find_frame_pointer_setup(const uint8_t *code, size_t size, intptr_t *below_rbp)
{
    *below_rbp = 0;
    for (size_t at = 1; at < size && at < LONGEST_PROLOGUE; at++) {
        struct code next = {code + at, code + size};
        if (TAKE(&next, MOV_RBP_RSP) ||
            (TAKE(&next, LEA_RBP_RSP_DISP8) && take_number(&next, 1, below_rbp)) ||
            (TAKE(&next, LEA_RBP_RSP_DISP32) && take_number(&next, 4, below_rbp)))
            return (size_t)(next.at - code);
    }
    return 0;
}

size_t arch_ryujit_frame_size(const uint8_t *code, size_t size)
{
    intptr_t below_rbp;
    find_frame_pointer_setup(code, size, &below_rbp);
    return (size_t)below_rbp + 2L * WORD;
}

/* Reads the sequence that reserves a large frame, and sets SIZE to its N: `lea r11, [rsp - N]`, a
 * call of the stack probe, and `mov rsp, r11`. */
static bool take_probed_reservation(struct code *code, intptr_t *size)
{
    int32_t distance;
    if (!TAKE(code, LEA_R11_RSP_DISP32) || code->end - code->at < (ptrdiff_t)sizeof distance)
        return false;
    memcpy(&distance, code->at, sizeof distance);
    *size = -(intptr_t)distance;
    for (code->at += sizeof distance; code->at < code->end; code->at++)
        if (TAKE(code, MOV_RSP_R11))
            return true;
    return false;
}

/* Returns the rule from rsp that holds once at most SIZE bytes of the prologue have run. */
static struct step_rule run_prologue(const uint8_t *code, size_t size)
{
    struct code prologue = {code, code + (size < LONGEST_PROLOGUE ? size : LONGEST_PROLOGUE)};
    struct step_rule rule = {STEP_FROM_SP, WORD, -WORD, 0};
    unsigned reg;
    while (take_register(&prologue, PUSH, &reg)) {
        rule.sp_offset += WORD;
        if (reg == RBP)
            rule.fp_slot = -rule.sp_offset;
    }
    intptr_t reserved;
    if (take_reservation(&prologue, &reserved) || take_probed_reservation(&prologue, &reserved))
        rule.sp_offset += reserved;
    return rule;
}

/* A C compiler sets rbp right after pushing it. The rest of its prologue looks like RyuJIT's. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size)
{
    struct code prologue = {code, code + size};
    TAKE(&prologue, ENDBR64);
    if (!TAKE(&prologue, PUSH_RBP))
        return -1;
    take_mov_rbp_rsp(&prologue);
    return run_prologue(prologue.at, (size_t)(prologue.end - prologue.at)).sp_offset - WORD;
}

static bool uses_frame_pointer(const uint8_t *code, size_t size, size_t adopted)
{
    return adopted > 0 || (size > 0 && code[0] == PUSH + RBP);
}

struct step_rule arch_ryujit_rule(const uint8_t *code, size_t size, size_t adopted)
{
    if (!uses_frame_pointer(code, size, adopted))
        return run_prologue(code, size);
    struct step_rule rule = arch_trampoline_rule();
    rule.sp_offset += (intptr_t)adopted;
    return rule;
}

/* Whether the instruction before OFFSET may be a pop, or add rsp, N. */
static bool follows_release(const uint8_t *code, size_t offset)
{
    return (offset >= 1 && (code[offset - 1] & ~REGISTER_BITS) == POP) ||
           FOLLOWS(code, offset, ADD_RSP_IMM8, 1) || FOLLOWS(code, offset, ADD_RSP_IMM32, 4);
}

/* Reads the start of a jump that may be a tail call: a long direct one, or an indirect one. */
static bool take_tail_jump(struct code *code)
{
    if (TAKE(code, JMP_DISP32))
        return true;
    if (!TAKE(code, REX_W))
        TAKE(code, REX_WB);
    return TAKE(code, INDIRECT_OPCODE) && code->at < code->end &&
           modrm_reg(*code->at) == INDIRECT_JUMP;
}

/* Sets RULE and returns true if only pops lie between OFFSET and a return or a tail call. */
static bool run_epilogue(const uint8_t *code, size_t size, size_t offset, struct step_rule *rule)
{
    struct code rest = {code + offset, code + size};
    *rule = (struct step_rule){STEP_FROM_SP, WORD, -WORD, 0};
    unsigned reg;
    while (take_register(&rest, POP, &reg)) {
        rule->sp_offset += WORD;
        rule->fp_slot = reg == RBP ? -2L * WORD : 0; /* a saved rbp is always popped last */
    }
    if (TAKE(&rest, RET))
        return true;
    return (rule->sp_offset > WORD || follows_release(code, offset)) && take_tail_jump(&rest);
}

struct step_rule arch_ryujit_interrupted_rule(const uint8_t *code, size_t size, size_t adopted,
                                              size_t offset)
{
    struct step_rule leaving;
    /* Since .NET 10 a handler does not save rbp, which its method's epilogue always pops. */
    if (run_epilogue(code, size, offset, &leaving) &&
        (leaving.fp_slot || FOLLOWS(code, offset, POP_RBP, 0) ||
         !uses_frame_pointer(code, size, adopted)))
        return leaving;
    intptr_t below_rbp;
    if (uses_frame_pointer(code, size, adopted) &&
        offset >= find_frame_pointer_setup(code, size, &below_rbp))
        return arch_ryujit_rule(code, size, adopted);
    return adopted ? arch_trampoline_rule() : run_prologue(code, offset);
}
