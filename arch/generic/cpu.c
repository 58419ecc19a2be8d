#include "arch/arch.h"

#include <link.h>

extern const ElfW(Ehdr) __ehdr_start; /* from the linker */

uint16_t arch_own_elf_machine(void)
{
    return __ehdr_start.e_machine;
}

bool arch_counter_usable(unsigned *shift)
{
    *shift = 0;
    return false;
}

struct arch_frame arch_interrupted_frame(const void *context, uintptr_t *link_register)
{
    (void)context;
    *link_register = 0;
    return (struct arch_frame){0};
}

bool arch_has_no_frame_at(const uint8_t *code)
{
    (void)code;
    return false;
}

struct step_rule arch_trampoline_rule(void)
{
    return (struct step_rule){.base = STEP_UNKNOWN};
}

struct step_rule arch_managed_rule(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return arch_trampoline_rule();
}

struct step_rule arch_interrupted_rule(const uint8_t *code, size_t size, size_t offset)
{
    (void)offset;
    return arch_managed_rule(code, size);
}

intptr_t arch_frame_pointer_distance(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return -1;
}
