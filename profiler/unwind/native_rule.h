/* Step rules for native code, from its unwind tables. */
#ifndef PROFILER_UNWIND_NATIVE_RULE_H
#define PROFILER_UNWIND_NATIVE_RULE_H

#include "arch/arch.h"

/* The rule that holds at the instruction containing PC. If FUNCTION is not null and the tables
 * tell, sets it to where the function starts. Takes locks: not for signal handlers. */
struct step_rule native_rule(uintptr_t pc, uintptr_t *function);

#endif
