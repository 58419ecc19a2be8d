#ifndef ARCH_AARCH64_CPU_H
#define ARCH_AARCH64_CPU_H

#define ARCH_CAN_STEP 1
#define ARCH_ELF_MACHINE EM_AARCH64
#define ARCH_PC_REGISTER UNW_AARCH64_PC
#define ARCH_CFA_REGISTER UNW_REG_SP
#define ARCH_CFA_BIAS 0
#define ARCH_FP_REGISTER UNW_AARCH64_X29
#define ARCH_LINK_REGISTER UNW_AARCH64_X30

#define ARCH_CALLER_FRAME()                                            \
    ((struct arch_frame){.pc = (uintptr_t)__builtin_return_address(0), \
                         .sp = (uintptr_t)__builtin_dwarf_cfa(),       \
                         .fp = *(const uintptr_t *)__builtin_frame_address(0)})

/* Pointer authentication puts its signature above the 48 bits of address that Linux uses by
 * default. */
static inline uintptr_t arch_return_address(uintptr_t saved)
{
    return saved & (((uintptr_t)1 << 48) - 1);
}

static inline uint64_t arch_counter(void)
{
    uint64_t count;
    __asm__ volatile("mrs %0, cntvct_el0" : "=r"(count));
    return count;
}

#endif
