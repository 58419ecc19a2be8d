/* The id is in x10. A hook's frame, from high addresses to low:
 *
 *     q0 to q7, x0 to x17, the link register and the frame pointer
 *
 * The caller treats the other vector registers as a C function would leave them. */
#include "arch/clr_hooks.h"

#define HIDDEN __attribute__((visibility("hidden"), used))

HIDDEN arch_clr_listener *clr_enter_listener;
HIDDEN arch_clr_listener *clr_leave_listener;

__asm__(".macro each_pair instruction\n"
        "    \\instruction x0, x1, [sp, 16]\n"
        "    \\instruction x2, x3, [sp, 32]\n"
        "    \\instruction x4, x5, [sp, 48]\n"
        "    \\instruction x6, x7, [sp, 64]\n"
        "    \\instruction x8, x9, [sp, 80]\n"
        "    \\instruction x10, x11, [sp, 96]\n"
        "    \\instruction x12, x13, [sp, 112]\n"
        "    \\instruction x14, x15, [sp, 128]\n"
        "    \\instruction x16, x17, [sp, 144]\n"
        "    \\instruction q0, q1, [sp, 160]\n"
        "    \\instruction q2, q3, [sp, 192]\n"
        "    \\instruction q4, q5, [sp, 224]\n"
        "    \\instruction q6, q7, [sp, 256]\n"
        ".endm\n"

        ".macro clr_hook event\n"
        "    .pushsection .text\n"
        "    .p2align 4\n"
        "    .globl clr_\\event\n"
        "    .hidden clr_\\event\n"
        "    .type clr_\\event, %function\n"
        "clr_\\event:\n"
        "    .cfi_startproc\n"
        "    hint 34\n" /* bti c: a valid target where branch targets are checked */
        "    stp x29, x30, [sp, -288]!\n"
        "    .cfi_def_cfa_offset 288\n"
        "    .cfi_offset x29, -288\n"
        "    .cfi_offset x30, -280\n"
        "    mov x29, sp\n"
        "    each_pair stp\n"
        "    mov x0, x10\n"
        "    adrp x1, clr_\\event\\()_listener\n"
        "    ldr x1, [x1, :lo12:clr_\\event\\()_listener]\n"
        "    blr x1\n"
        "    each_pair ldp\n"
        "    ldp x29, x30, [sp], 288\n"
        "    .cfi_def_cfa_offset 0\n"
        "    .cfi_restore x29\n"
        "    .cfi_restore x30\n"
        "    ret\n"
        "    .cfi_endproc\n"
        "    .size clr_\\event, . - clr_\\event\n"
        "    .popsection\n"
        ".endm\n"

        "clr_hook enter\n"
        "clr_hook leave\n");

void clr_enter(void), clr_leave(void);

struct arch_clr_hooks arch_clr_hooks(arch_clr_listener *on_enter, arch_clr_listener *on_leave)
{
    clr_enter_listener = on_enter;
    clr_leave_listener = on_leave;
    return (struct arch_clr_hooks){clr_enter, clr_leave};
}
