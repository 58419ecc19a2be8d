/* The hooks that CoreCLR's compiled code calls as a method starts and ends.
 *
 * They are not C functions: the method's id comes in a register of the compiler's choosing, and the
 * arguments and results of the method are live across the call, whole vector registers included.
 * The runtime offers wrappers that call C, but those keep only the low part of each vector. */
#ifndef ARCH_CLR_HOOKS_H
#define ARCH_CLR_HOOKS_H

typedef void arch_clr_listener(const void *id);

struct arch_clr_hooks {
    void (*enter)(void);
    void (*leave)(void); /* also serves for tail calls */
};

/* Returns hooks that call those listeners. Both are null on a CPU for which none are written. */
struct arch_clr_hooks arch_clr_hooks(arch_clr_listener *on_enter, arch_clr_listener *on_leave);

#endif
