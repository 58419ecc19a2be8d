/* Everything that depends on the CPU. configure picks one folder beside this file; its cpu.h has
 * what must be inlined and its cpu.c the rest. */
#ifndef ARCH_ARCH_H
#define ARCH_ARCH_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The registers that identify a frame on the stack. */
struct arch_frame {
    uintptr_t pc;
    uintptr_t sp;
    uintptr_t fp;
};

/* What the caller's stack pointer is computed from. */
enum step_base {
    STEP_UNKNOWN,
    STEP_FROM_SP,
    STEP_FROM_FP,
    STEP_OUTERMOST, /* there is no caller */
};

/* How to get from a frame to its caller's. All distances are in bytes. */
struct step_rule {
    enum step_base base;
    intptr_t sp_offset; /* from the base to the caller's stack pointer */
    intptr_t pc_slot;   /* from there to the saved return address */
    intptr_t fp_slot;   /* from there to the saved frame pointer; 0 if the register still has it */
};

/* cpu.h defines:
 *
 *   ARCH_FP_REGISTER        libunwind's numbers for the frame pointer
 *   ARCH_PC_REGISTER        and the program counter
 *   ARCH_CALLER_FRAME()     a struct arch_frame for the current function or its caller
 *   uint64_t arch_counter(void)     the CPU's time counter
 */
#include ARCH_CPU_HEADER

/* Whether arch_counter() runs at a fixed rate and agrees between CPUs. If so, sets SHIFT to the
 * number of low bits to drop for a tick of 200 to 600 ns. */
bool arch_counter_usable(unsigned *shift);

/* The rule for the body of a method that a JIT compiled to CODE, read from its prologue. */
struct step_rule arch_managed_rule(const uint8_t *code, size_t size);

/* The rule for the body of generated code that keeps the CPU's usual chain of frames. */
struct step_rule arch_trampoline_rule(void);

#endif
