/* Any other CPU: time comes from CLOCK_MONOTONIC, and stacks from the runtime's own walker. */
#ifndef ARCH_GENERIC_CPU_H
#define ARCH_GENERIC_CPU_H

#define ARCH_CAN_STEP 0
#define ARCH_ELF_MACHINE arch_own_elf_machine()
#define ARCH_PC_REGISTER UNW_REG_IP
#define ARCH_CFA_REGISTER UNW_REG_SP
#define ARCH_CFA_BIAS 0
#define ARCH_FP_REGISTER UNW_REG_SP
#define ARCH_LINK_REGISTER UNW_REG_IP
#define ARCH_CALLER_FRAME() ((struct arch_frame){0})

uint16_t arch_own_elf_machine(void);

static inline uintptr_t arch_return_address(uintptr_t saved)
{
    return saved;
}

static inline uint64_t arch_counter(void)
{
    return 0;
}

#endif
