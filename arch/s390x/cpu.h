#ifndef ARCH_S390X_CPU_H
#define ARCH_S390X_CPU_H

#define ARCH_CAN_STEP 1
#define ARCH_ELF_MACHINE EM_S390
#define ARCH_PC_REGISTER UNW_S390X_IP
#define ARCH_CFA_REGISTER UNW_S390X_CFA
#define ARCH_CFA_BIAS 160 /* the register save area */
#define ARCH_FP_REGISTER UNW_S390X_R11
#define ARCH_LINK_REGISTER UNW_S390X_R14

#define ARCH_CALLER_FRAME()                                            \
    ((struct arch_frame){.pc = (uintptr_t)__builtin_return_address(0), \
                         .sp = (uintptr_t)__builtin_dwarf_cfa() - ARCH_CFA_BIAS})

static inline uintptr_t arch_return_address(uintptr_t saved)
{
    return saved;
}

static inline uint64_t arch_counter(void)
{
    uint64_t tod;
    __asm__ volatile("stckf %0" : "=Q"(tod) : : "cc");
    return tod;
}

#endif
