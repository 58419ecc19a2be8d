/* The forms of code that .NET's precompiled libraries lack, and that
 * tests/e2e/arm64_unwind_codes.sh therefore cannot check. The assembler encodes them. */
#include "arch/arch.h"

#include <glib.h>

enum {
    INSTRUCTION_SIZE = 4,
    WORD = 8,
};

#define MACHINE_CODE(name, text)                                                    \
    __asm__(".pushsection .rodata\n.p2align 2\n" #name ":\n" text "\n.popsection"); \
    extern const uint8_t name[] __attribute__((visibility("hidden")))

/* The state before an instruction. Depths are distances down from the caller's stack pointer. */
struct state {
    enum step_base base;
    intptr_t base_depth;
    intptr_t record_depth; /* 0 where fp and lr are to be used */
};

static void assert_states(const uint8_t *code, size_t adopted, const struct state *states,
                          size_t count)
{
    for (size_t i = 0; i < count; i++) {
        struct step_rule rule = arch_ryujit_interrupted_rule(code, count * INSTRUCTION_SIZE,
                                                             adopted, i * INSTRUCTION_SIZE);
        g_assert_cmpint(rule.base, ==, states[i].base);
        g_assert_cmpint(rule.sp_offset, ==, states[i].base_depth);
        g_assert_cmpint(rule.fp_slot, ==, -states[i].record_depth);
        g_assert_cmpint(rule.pc_slot, ==, rule.fp_slot ? rule.fp_slot + WORD : 0);
    }
}

MACHINE_CODE(replacement, "stp x29, x30, [sp, -32]!; str x19, [sp, 24]; mov x29, sp;"
                          "blr x1;"
                          "ldr x19, [sp, 24]; ldp x29, x30, [sp], 32; add sp, sp, 48; ret");

static void test_on_stack_replacement(void)
{
    const struct state states[] = {
        {STEP_FROM_SP, 48, 0},  {STEP_FROM_SP, 80, 80}, {STEP_FROM_SP, 80, 80},
        {STEP_FROM_FP, 80, 80}, {STEP_FROM_FP, 80, 80}, {STEP_FROM_FP, 80, 80},
        {STEP_FROM_SP, 48, 0},  {STEP_FROM_SP, 0, 0},
    };
    assert_states(replacement, 48, states, G_N_ELEMENTS(states));
}

/* The first size takes two moves, and the second is encoded as a run of ones. */
MACHINE_CODE(huge, "mov x9, -4096; 1: ldr wzr, [sp, x9]; cmp x10, x9; b.ls 1b;"
                   "str x19, [sp, -16]!; mov x9, 0x2340; movk x9, 1, lsl 16; sub sp, sp, x9;"
                   "stp x29, x30, [sp]; mov x29, sp; mov x9, 0x1FFF0; sub sp, sp, x9;"
                   "blr x1;"
                   "mov sp, x29; ldp x29, x30, [sp]; mov x16, 0x2340; movk x16, 1, lsl 16;"
                   "add sp, sp, x16; ldr x19, [sp], 16; ldr x2, [x11]; br x2");

static void test_huge_frame(void)
{
    const intptr_t depth = 16 + 0x12340;
    const struct state none = {STEP_FROM_SP, 0, 0};
    const struct state pushed = {STEP_FROM_SP, 16, 0};
    const struct state reserved = {STEP_FROM_SP, depth, 0};
    const struct state stored = {STEP_FROM_SP, depth, depth};
    const struct state body = {STEP_FROM_FP, depth, depth};
    const struct state states[] = {none,   none,     none,     none,     none,   pushed, pushed,
                                   pushed, reserved, stored,   body,     body,   body,   body,
                                   body,   reserved, reserved, reserved, pushed, none,   none};
    assert_states(huge, 0, states, G_N_ELEMENTS(states));
    g_assert_cmpuint(arch_ryujit_frame_size(huge, G_N_ELEMENTS(states) * INSTRUCTION_SIZE), ==,
                     depth + 0x1FFF0);
}

MACHINE_CODE(plt_entry, "hint 34; adrp x16, plt_entry; ldr x17, [x16, 24]; add x16, x16, 24;"
                        "hint 12; br x17");

static void test_plt(void)
{
    for (size_t i = 0; i < 6; i++)
        g_assert_true(arch_has_no_frame_at(plt_entry + i * INSTRUCTION_SIZE));
    for (size_t i = 0; i < 21; i++)
        g_assert_false(arch_has_no_frame_at(huge + i * INSTRUCTION_SIZE));
}

int main(int argc, char **argv)
{
    g_test_init(&argc, &argv, NULL);
    g_test_add_func("/aarch64/on-stack-replacement", test_on_stack_replacement);
    g_test_add_func("/aarch64/huge-frame", test_huge_frame);
    g_test_add_func("/aarch64/plt", test_plt);
    return g_test_run();
}
