/* The method's id is in r14 on entry, and in rdi on leaving. A hook's frame, from high addresses to
 * low:
 *
 *     the return address and rbp
 *     the nine registers that a C function may change
 *     padding, for alignment
 *     xmm0 to xmm7, at their full width
 *
 * The caller does not expect the other vector registers to be kept. There is a pair of hooks for
 * each width of vector. */
#include "arch/clr_hooks.h"

#define HIDDEN __attribute__((visibility("hidden"), used))

HIDDEN arch_clr_listener *clr_enter_listener;
HIDDEN arch_clr_listener *clr_leave_listener;

/* With wide vectors, SSE code is slow unless the upper parts are known to be clear. The program
 * nearly always has them clear, so then only the low parts are loaded again. */
__asm__(".macro each_vector instruction, name, size, is_load\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "        .if \\is_load\n"
        "            \\instruction \\n * \\size(%rsp), %\\name\\n\n"
        "        .else\n"
        "            \\instruction %\\name\\n, \\n * \\size(%rsp)\n"
        "        .endif\n"
        "    .endr\n"
        ".endm\n"

        /* Sets the zero flag if the saved vectors are zero beyond their first 16 bytes. */
        ".macro test_upper_parts size\n"
        "    vpxor %xmm8, %xmm8, %xmm8\n"
        "    .irp n, 0, 1, 2, 3, 4, 5, 6, 7\n"
        "        .irp part, 16, 32, 48\n"
        "            .if \\part < \\size\n"
        "                vpor \\n * \\size + \\part(%rsp), %xmm8, %xmm8\n"
        "            .endif\n"
        "        .endr\n"
        "    .endr\n"
        "    vptest %xmm8, %xmm8\n"
        ".endm\n"

        ".macro clr_hook event, id, name, size\n"
        "    .pushsection .text\n"
        "    .p2align 4\n"
        "    .globl clr_\\event\\()_\\name\n"
        "    .hidden clr_\\event\\()_\\name\n"
        "    .type clr_\\event\\()_\\name, @function\n"
        "clr_\\event\\()_\\name:\n"
        "    .cfi_startproc\n"
        "    push %rbp\n"
        "    .cfi_def_cfa_offset 16\n"
        "    .cfi_offset %rbp, -16\n"
        "    mov %rsp, %rbp\n"
        "    .cfi_def_cfa_register %rbp\n"
        "    .irp register, rax, rcx, rdx, rsi, rdi, r8, r9, r10, r11\n"
        "        push %\\register\n"
        "    .endr\n"
        "    sub $8 * \\size, %rsp\n"
        "    and $-\\size, %rsp\n"
        "    .if \\size == 16\n"
        "        each_vector movaps, xmm, 16, 0\n"
        "    .else\n"
        "        each_vector vmovaps, \\name, \\size, 0\n"
        "        vzeroupper\n"
        "    .endif\n"
        "    mov %\\id, %rdi\n"
        "    call *clr_\\event\\()_listener(%rip)\n"
        "    .if \\size == 16\n"
        "        each_vector movaps, xmm, 16, 1\n"
        "    .else\n"
        "        each_vector vmovaps, xmm, \\size, 1\n"
        "        test_upper_parts \\size\n"
        "        jz 1f\n"
        "        each_vector vmovaps, \\name, \\size, 1\n"
        "1:\n"
        "    .endif\n"
        "    lea -9 * 8(%rbp), %rsp\n"
        "    .irp register, r11, r10, r9, r8, rdi, rsi, rdx, rcx, rax\n"
        "        pop %\\register\n"
        "    .endr\n"
        "    pop %rbp\n"
        "    .cfi_def_cfa %rsp, 8\n"
        "    .cfi_restore %rbp\n"
        "    ret\n"
        "    .cfi_endproc\n"
        "    .size clr_\\event\\()_\\name, . - clr_\\event\\()_\\name\n"
        "    .popsection\n"
        ".endm\n"

        "clr_hook enter, r14, xmm, 16\n"
        "clr_hook leave, rdi, xmm, 16\n"
        "clr_hook enter, r14, ymm, 32\n"
        "clr_hook leave, rdi, ymm, 32\n"
        "clr_hook enter, r14, zmm, 64\n"
        "clr_hook leave, rdi, zmm, 64\n");

void clr_enter_xmm(void), clr_leave_xmm(void);
void clr_enter_ymm(void), clr_leave_ymm(void);
void clr_enter_zmm(void), clr_leave_zmm(void);

struct arch_clr_hooks arch_clr_hooks(arch_clr_listener *on_enter, arch_clr_listener *on_leave)
{
    clr_enter_listener = on_enter;
    clr_leave_listener = on_leave;
    if (__builtin_cpu_supports("avx512f"))
        return (struct arch_clr_hooks){clr_enter_zmm, clr_leave_zmm};
    if (__builtin_cpu_supports("avx"))
        return (struct arch_clr_hooks){clr_enter_ymm, clr_leave_ymm};
    return (struct arch_clr_hooks){clr_enter_xmm, clr_leave_xmm};
}
