#ifndef ARCH_X86_64_CPU_H
#define ARCH_X86_64_CPU_H

#define ARCH_CAN_STEP 1
#define ARCH_ELF_MACHINE EM_X86_64
#define ARCH_LINK_REGISTER UNW_X86_64_RIP /* x86-64 has no link register */
#define ARCH_CFA_REGISTER UNW_REG_SP
#define ARCH_CFA_BIAS 0
#define ARCH_FP_REGISTER UNW_X86_64_RBP
#define ARCH_PC_REGISTER UNW_X86_64_RIP

/* __builtin_frame_address() makes the compiler keep a frame record, which is the saved rbp followed
 * by the return address. */
#define ARCH_CALLER_FRAME() arch_frame_above(__builtin_frame_address(0))

static inline struct arch_frame arch_frame_above(const uintptr_t *record)
{
    return (struct arch_frame){.pc = record[1], .sp = (uintptr_t)(record + 2), .fp = record[0]};
}

static inline uintptr_t arch_return_address(uintptr_t saved)
{
    return saved;
}

static inline uint64_t arch_counter(void)
{
    return __builtin_ia32_rdtsc();
}

#endif
