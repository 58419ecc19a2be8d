/* For every CPU on which CoreCLR's prologues are not known: its frames cannot be stepped over. */
#include "arch/arch.h"

size_t arch_ryujit_frame_size(const uint8_t *code, size_t size)
{
    (void)code;
    (void)size;
    return 0;
}

struct step_rule arch_ryujit_rule(const uint8_t *code, size_t size, size_t adopted)
{
    (void)code;
    (void)size;
    (void)adopted;
    return (struct step_rule){.base = STEP_UNKNOWN};
}

struct step_rule arch_ryujit_interrupted_rule(const uint8_t *code, size_t size, size_t adopted,
                                              size_t offset)
{
    (void)offset;
    return arch_ryujit_rule(code, size, adopted);
}
