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
    LONGEST_PROLOGUE = 96,
    PUSH = 0x50,
    POP = 0x58,
};

static bool take_register(struct code *code, uint8_t opcode, unsigned *reg)
{
    struct code rest = *code;
    unsigned high = TAKE(&rest, "\x41") ? 8 : 0;
    if (rest.at == rest.end || (*rest.at & ~7) != opcode)
        return false;
    *reg = high | (*rest.at++ & 7U);
    *code = rest;
    return true;
}

/* Returns the offset just after rbp is set, or 0. */
static size_t find_chaining(const uint8_t *code, size_t size, intptr_t *below_rbp)
{
    *below_rbp = 0;
    for (size_t at = 1; at < size && at < LONGEST_PROLOGUE; at++) {
        struct code next = {code + at, code + size};
        if (TAKE(&next, "\x48\x8B\xEC") ||
            (TAKE(&next, "\x48\x8D\x6C\x24") && take_number(&next, 1, below_rbp)) ||
            (TAKE(&next, "\x48\x8D\xAC\x24") && take_number(&next, 4, below_rbp)))
            return (size_t)(next.at - code);
    }
    return 0;
}

size_t arch_ryujit_frame_size(const uint8_t *code, size_t size)
{
    intptr_t below_rbp;
    find_chaining(code, size, &below_rbp);
    return (size_t)below_rbp + 2L * WORD;
}

/* lea r11, [rsp - N]; call the probe; mov rsp, r11 */
static bool take_probed_reservation(struct code *code, intptr_t *size)
{
    int32_t distance;
    if (!TAKE(code, "\x4C\x8D\x9C\x24") || code->end - code->at < (ptrdiff_t)sizeof distance)
        return false;
    memcpy(&distance, code->at, sizeof distance);
    *size = -(intptr_t)distance;
    for (code->at += sizeof distance; code->at < code->end; code->at++)
        if (TAKE(code, "\x49\x8B\xE3"))
            return true;
    return false;
}

/* The rule after at most SIZE bytes of the prologue, whatever they do to rbp. */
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

/* C compilers set rbp at once, and then go on as RyuJIT does. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size)
{
    struct code prologue = {code, code + size};
    TAKE(&prologue, "\xF3\x0F\x1E\xFA"); /* endbr64 */
    if (!TAKE(&prologue, "\x55"))
        return -1;
    (void)(TAKE(&prologue, "\x48\x89\xE5") || TAKE(&prologue, "\x48\x8B\xEC"));
    return run_prologue(prologue.at, (size_t)(prologue.end - prologue.at)).sp_offset - WORD;
}

static bool is_chained(const uint8_t *code, size_t size, size_t adopted)
{
    return adopted > 0 || (size > 0 && code[0] == PUSH + RBP);
}

struct step_rule arch_ryujit_rule(const uint8_t *code, size_t size, size_t adopted)
{
    if (!is_chained(code, size, adopted))
        return run_prologue(code, size);
    struct step_rule rule = arch_trampoline_rule();
    rule.sp_offset += (intptr_t)adopted;
    return rule;
}

/* Whether the instruction before OFFSET may be a pop, or add rsp, N. */
static bool follows_release(const uint8_t *code, size_t offset)
{
    return (offset >= 1 && (code[offset - 1] & ~7) == POP) ||
           (offset >= 4 && memcmp(code + offset - 4, "\x48\x83\xC4", 3) == 0) ||
           (offset >= 7 && memcmp(code + offset - 7, "\x48\x81\xC4", 3) == 0);
}

static bool take_far_jump(struct code *code)
{
    if (TAKE(code, "\xE9"))
        return true;
    (void)(TAKE(code, "\x48") || TAKE(code, "\x49"));
    return TAKE(code, "\xFF") && code->at < code->end && (*code->at >> 3 & 7) == 4;
}

/* Returns false unless nothing but pops lies between OFFSET and a return or a tail call. */
static bool run_epilogue(const uint8_t *code, size_t size, size_t offset, struct step_rule *rule)
{
    struct code rest = {code + offset, code + size};
    *rule = (struct step_rule){STEP_FROM_SP, WORD, -WORD, 0};
    for (unsigned reg; take_register(&rest, POP, &reg); rule->sp_offset += WORD)
        rule->fp_slot = reg == RBP ? -2L * WORD : 0; /* it is the last */
    if (TAKE(&rest, "\xC3"))
        return true;
    return (rule->sp_offset > WORD || follows_release(code, offset)) && take_far_jump(&rest);
}

struct step_rule arch_ryujit_interrupted_rule(const uint8_t *code, size_t size, size_t adopted,
                                              size_t offset)
{
    struct step_rule leaving;
    if (run_epilogue(code, size, offset, &leaving))
        return leaving;
    intptr_t below_rbp;
    if (is_chained(code, size, adopted) && offset >= find_chaining(code, size, &below_rbp))
        return arch_ryujit_rule(code, size, adopted);
    return adopted ? arch_trampoline_rule() : run_prologue(code, offset);
}
