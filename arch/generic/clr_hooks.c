/* For every CPU on which the registers of CoreCLR's hooks are not known. */
#include "arch/clr_hooks.h"

struct arch_clr_hooks arch_clr_hooks(arch_clr_listener *on_enter, arch_clr_listener *on_leave)
{
    (void)on_enter;
    (void)on_leave;
    return (struct arch_clr_hooks){0};
}
