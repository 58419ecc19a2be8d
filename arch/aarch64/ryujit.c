/* CoreCLR's prologues. Every method keeps the frame chain, but its frame record (the caller's fp
 * and the return address) may lie anywhere in the frame. Some of the forms are:
 *
 *     stp fp, lr, [sp, #-N]!     sub sp, sp, #N            a loop that probes the stack
 *     stp x19, x20, [sp, #K]     stp fp, lr, [sp, #M]      stp x19, x20, [sp, #-K]!
 *     mov fp, sp                 stp x19, x20, [sp, #K]    mov x9, #N
 *                                add fp, sp, #M            sub sp, sp, x9
 *                                                          stp fp, lr, [sp]
 *                                                          mov fp, sp
 *                                                          sub sp, sp, #M
 *
 * So this follows what each instruction does to sp. An epilogue undoes the same steps, and ends in
 * a return or a tail call. From the instruction that sets fp to the one that loads the record, the
 * rule starts from fp. Outside those, fp and lr hold the caller's values.
 *
 * After on-stack replacement, a method is entered with the fp and lr of its caller, but with sp
 * still beneath the frame that it adopts.
 *
 * Handlers follow their method's body. Each stores a record of its own but runs on its method's
 * fp, so the step out of it leads to that method's caller. */
#include "arch/aarch64/code.h"

enum {
    LONGEST_PROLOGUE = 40 * INSTRUCTION_SIZE,
    LONGEST_EPILOGUE = 24 * INSTRUCTION_SIZE,
};

static const struct form store_record = {0xA8007BFD, 0xFE407FFF};    /* stp fp, lr, [sp...] */
static const struct form load_record = {0xA8407BFD, 0xFE407FFF};     /* ldp fp, lr, [sp...] */
static const struct form set_fp = {0x910003FD, 0xFF8003FF};          /* add fp, sp, #N */
static const struct form add_immediate = {0x910003FF, 0xBF8003FF};   /* add or sub sp, sp, #N */
static const struct form add_register = {0x8B2063FF, 0xBFE0FFFF};    /* add or sub sp, sp, xN */
static const struct form push_or_pop_two = {0x288003E0, 0x3A8003E0}; /* [sp, #N]! or [sp], #N */
static const struct form push_or_pop_one = {0x380007E0, 0x3B2007E0};
static const struct form move_zeroing = {0xD2800000, 0xFF800000}; /* movz xN, #N, lsl S */
static const struct form move_keeping = {0xF2800000, 0xFF800000}; /* movk xN, #N, lsl S */
static const struct form move_ones = {0xB24003E0, 0xFFC003E0};    /* orr xN, xzr, #N */
static const struct form branch_if = {0x54000000, 0xFF000010};    /* b.cond */

/* Returns the constant that a register holds after INSTRUCTION, if it held CONSTANT before. A size
 * too large for an immediate is put in a register just before it is used, so one is enough. */
static uint64_t constant_after(uint32_t instruction, uint64_t constant)
{
    if (is(instruction, move_ones)) {
        uint64_t ones = UINT64_MAX >> (63 - bit_field(instruction, 10, 6));
        intptr_t rotation = bit_field(instruction, 16, 6);
        return ones >> rotation | ones << (-rotation & 63);
    }
    intptr_t shift = 16 * bit_field(instruction, 21, 2);
    uint64_t part = (uint64_t)bit_field(instruction, 5, 16) << shift;
    if (is(instruction, move_keeping))
        return (constant & ~((uint64_t)UINT16_MAX << shift)) | part;
    return is(instruction, move_zeroing) ? part : constant;
}

/* Returns the N of an addition or a subtraction. */
static intptr_t immediate_of(uint32_t instruction)
{
    return bit_field(instruction, 10, 12) << (12 * bit_field(instruction, 22, 1));
}

/* Returns the N of a load or store of two registers. Of those in a frame, only whole vector
 * registers are wider than a word. */
static intptr_t pair_offset(uint32_t instruction)
{
    bool has_vectors = bit_field(instruction, 26, 1) && bit_field(instruction, 31, 1);
    return signed_field(instruction, 15, 7) * (has_vectors ? 2 * WORD : WORD);
}

/* Returns what INSTRUCTION adds to sp. CONSTANT is the last one that was put in a register. */
static intptr_t sp_change(uint32_t instruction, uint64_t constant)
{
    intptr_t sign = bit_field(instruction, 30, 1) ? -1 : 1;
    if (is(instruction, add_immediate))
        return sign * immediate_of(instruction);
    if (is(instruction, add_register))
        return sign * (intptr_t)(constant & INT32_MAX);
    if (is(instruction, push_or_pop_two))
        return pair_offset(instruction);
    return is(instruction, push_or_pop_one) ? signed_field(instruction, 12, 9) : 0;
}

/* What a prologue has done. The depths are distances down from the caller's stack pointer. */
struct frame {
    intptr_t sp_depth;
    intptr_t record_depth; /* 0 until the record is stored */
    intptr_t fp_depth;     /* 0 until fp is set */
    size_t body;           /* the offset just after the instruction that sets fp */
};

/* Runs at most SIZE bytes of the prologue. */
static struct frame run_prologue(const uint8_t *code, size_t size, size_t adopted)
{
    struct frame frame = {.sp_depth = (intptr_t)adopted};
    uint64_t constant = 0;
    for (size_t at = 0; at + INSTRUCTION_SIZE <= size && at < LONGEST_PROLOGUE;
         at += INSTRUCTION_SIZE) {
        uint32_t instruction = instruction_at(code, at);
        bool may_be_probing = !frame.record_depth && is(instruction, branch_if);
        intptr_t change = sp_change(instruction, constant);
        if ((is_branch(instruction) && !may_be_probing) || change > 0)
            break;
        constant = constant_after(instruction, constant);
        frame.sp_depth -= change;
        if (is(instruction, store_record)) {
            frame.record_depth = frame.sp_depth - (change ? 0 : pair_offset(instruction));
        } else if (is(instruction, set_fp) && frame.record_depth && !frame.fp_depth) {
            frame.fp_depth = frame.sp_depth - immediate_of(instruction);
            frame.body = at + INSTRUCTION_SIZE;
        }
    }
    return frame;
}

size_t arch_ryujit_frame_size(const uint8_t *code, size_t size)
{
    return (size_t)run_prologue(code, size, 0).sp_depth;
}

/* The rule where the caller's fp and the return address are in their registers. */
static struct step_rule rule_from_registers(intptr_t sp_depth)
{
    return (struct step_rule){.base = STEP_FROM_SP, .sp_offset = sp_depth};
}

static struct step_rule rule_in_body(struct frame frame)
{
    if (!frame.record_depth)
        return rule_from_registers(frame.sp_depth);
    return (struct step_rule){.base = frame.fp_depth ? STEP_FROM_FP : STEP_FROM_SP,
                              .sp_offset = frame.fp_depth ? frame.fp_depth : frame.sp_depth,
                              .pc_slot = WORD - frame.record_depth,
                              .fp_slot = -frame.record_depth};
}

struct step_rule arch_ryujit_rule(const uint8_t *code, size_t size, size_t adopted)
{
    return rule_in_body(run_prologue(code, size, adopted));
}

/* Returns the offset of the instruction that loaded the frame record, if OFFSET lies in the rest of
 * that epilogue, and otherwise 0. */
static size_t find_record_load(const uint8_t *code, size_t offset)
{
    for (size_t at = offset; at >= INSTRUCTION_SIZE && offset - at < LONGEST_EPILOGUE;) {
        at -= INSTRUCTION_SIZE;
        uint32_t earlier = instruction_at(code, at);
        if (is(earlier, load_record))
            return at;
        if (is_branch(earlier))
            break;
    }
    return 0;
}

/* Returns how much of the stack an epilogue has yet to release at OFFSET. It is read from START,
 * as a size may be in a register already. */
static intptr_t left_to_release(const uint8_t *code, size_t size, size_t start, size_t offset)
{
    intptr_t left = 0;
    uint64_t constant = 0;
    for (size_t at = start; at + INSTRUCTION_SIZE <= size; at += INSTRUCTION_SIZE) {
        uint32_t instruction = instruction_at(code, at);
        if (is_branch(instruction))
            break;
        if (at >= offset)
            left += sp_change(instruction, constant);
        constant = constant_after(instruction, constant);
    }
    return left;
}

/* Whether a handler's prologue lies between the start of the method's BODY and OFFSET. */
static bool is_in_handler(const uint8_t *code, size_t body, size_t offset)
{
    for (size_t at = body; at < offset; at += INSTRUCTION_SIZE)
        if (is(instruction_at(code, at), store_record))
            return true;
    return false;
}

struct step_rule arch_ryujit_interrupted_rule(const uint8_t *code, size_t size, size_t adopted,
                                              size_t offset)
{
    struct frame frame = run_prologue(code, offset, adopted);
    size_t load = find_record_load(code, offset);
    if (load && !(frame.fp_depth && is_in_handler(code, frame.body, load)))
        return rule_from_registers(left_to_release(code, size, load, offset));
    return rule_in_body(frame);
}
