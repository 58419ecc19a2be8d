/* Everything that depends on the CPU. configure picks one folder beside this file; its cpu.h has
 * what must be inlined, its cpu.c the rest, and its stub_code.c the stub runtime's machine code. */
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
    /* With the next two it is read from the stack. */
    STEP_FROM_CHAIN, /* the word that the stack pointer points to */
    STEP_REALIGNED,  /* the word sp_offset below the frame pointer, which points to the saved one */
    STEP_OUTERMOST,  /* there is no caller */
};

/* How to get from a frame to its caller's. All distances are in bytes. */
struct step_rule {
    enum step_base base;
    intptr_t sp_offset; /* from the base to the caller's stack pointer */
    intptr_t pc_slot; /* from there to the saved return address; 0 if it is in the link register */
    intptr_t fp_slot; /* from there to the saved frame pointer; 0 if the register still has it */
};

/* cpu.h defines:
 *
 *   ARCH_CAN_STEP          0 if stacks are left to the runtime's walker
 *   ARCH_ELF_MACHINE
 *   ARCH_PC_REGISTER, ARCH_FP_REGISTER, ARCH_LINK_REGISTER     libunwind's numbers for them
 *   ARCH_CFA_REGISTER      and for the canonical frame address after a step,
 *   ARCH_CFA_BIAS          which lies this far above the caller's stack pointer
 *   ARCH_CALLER_FRAME()    the struct arch_frame of the current function's caller; its fp may be 0
 *   uintptr_t arch_return_address(uintptr_t saved)     without any signature in its high bits
 *   uint64_t arch_counter(void)                        the CPU's time counter
 */
#ifndef ARCH_CPU_HEADER /* the linter names each in turn */
#define ARCH_CPU_HEADER ARCH_CONFIGURED_HEADER
#endif
#include ARCH_CPU_HEADER

/* Whether arch_counter() runs at a fixed rate and agrees between CPUs. If so, sets SHIFT to the
 * number of low bits to drop for a tick of 250 to 500 ns or so. */
bool arch_counter_usable(unsigned *shift);

/* The registers in a signal handler's CONTEXT. Safe to call there. */
struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register);

/* The rule for the calls that a JIT-compiled method makes, read from the prologue of its CODE. */
struct step_rule arch_managed_rule(const uint8_t *code, size_t size);

/* The rule just before any instruction of such a method, or of a trampoline without a frame. */
struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset);

/* The rule for the calls of generated code whose start is not known, but that keeps the CPU's usual
 * chain of frames. */
struct step_rule arch_trampoline_rule(void);

/* How far the frame pointer lies above the stack pointer once the prologue of CODE has run, in a
 * function of any compiler that keeps one. Negative if that cannot be told from SIZE bytes. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size);

/* arch_managed_rule() and arch_interrupted_rule() again, for the code of CoreCLR's compiler,
 * RyuJIT. A method that replaces another while that runs has ADOPTED its frame, of the size that
 * the third gives; any other has 0. */
struct step_rule arch_ryujit_rule(const uint8_t *code, size_t size, size_t adopted);
struct step_rule arch_ryujit_interrupted_rule(const uint8_t *code, size_t size, size_t adopted,
                                              size_t offset);
size_t arch_ryujit_frame_size(const uint8_t *code, size_t size);

/* A method as a JIT would compile it, which counts ROUNDS down to zero and then calls BODY(DATA).
 * It may be copied anywhere. The size is 0 on a CPU without a back end. */
typedef void arch_stub_method(void *data, void (*body)(void *data), uintptr_t rounds);
extern const uint8_t arch_stub_code[];
extern const size_t arch_stub_code_size;

#endif
