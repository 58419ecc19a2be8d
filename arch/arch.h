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
    /* With the next two, the caller's stack pointer is loaded from the stack. */
    STEP_FROM_CHAIN, /* the word that the stack pointer points to */
    STEP_REALIGNED,  /* the word at sp_offset below the frame pointer */
    STEP_OUTERMOST,  /* there is no caller */
};

/* An unwind rule: how to get from a frame to its caller's. All distances are in bytes. With
 * STEP_REALIGNED, the frame pointer points to the caller's saved frame pointer. */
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

/* Returns the registers in a signal handler's CONTEXT. It is async-signal-safe. */
struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register);

/* Returns the rule that holds at the call sites of a method that Mono compiled. It is read from the
 * prologue of CODE. */
struct step_rule arch_managed_rule(const uint8_t *code, size_t size);

/* Returns the rule that holds just before the instruction at OFFSET, which may be in the prologue
 * or an epilogue. CODE is a method that Mono compiled, or a trampoline without a frame. */
struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset);

/* Returns the rule for the call sites of generated code whose start is not known, but which keeps
 * the CPU's usual chain of frames. */
struct step_rule arch_trampoline_rule(void);

/* Whether the instruction at CODE is sure to run without a frame. This is for code without unwind
 * tables: the entries of a procedure linkage table (PLT), as some linkers leave them, and the start
 * of a function, where the first use of a page takes long enough to be sampled. */
bool arch_has_no_frame_at(const uint8_t *code);

/* How far the frame pointer lies above the stack pointer once the prologue of CODE has run, in a
 * function of any compiler that keeps one. Negative if that cannot be told from SIZE bytes. */
intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size);

/* Like arch_managed_rule(), for a method that RyuJIT, CoreCLR's compiler, compiled. After on-stack
 * replacement (OSR), a method runs on top of the frame of the method that it replaced. ADOPTED is
 * the size of that frame, and 0 for any other method. */
struct step_rule arch_ryujit_rule(const uint8_t *code, size_t size, size_t adopted);

/* Like arch_interrupted_rule(), for a method that RyuJIT compiled. */
struct step_rule arch_ryujit_interrupted_rule(const uint8_t *code, size_t size, size_t adopted,
                                              size_t offset);

/* Returns the size of a method's frame, which is ADOPTED for a method that replaces it. */
size_t arch_ryujit_frame_size(const uint8_t *code, size_t size);

/* The machine code of the stub runtime's methods, written as a JIT would compile it. It counts
 * ROUNDS down to zero and then calls BODY(DATA), and runs at any address. Its size is 0 on a CPU
 * that has no folder here. */
typedef void arch_stub_method(void *data, void (*body)(void *data), uintptr_t rounds);
extern const uint8_t arch_stub_code[];
extern const size_t arch_stub_code_size;

#endif
