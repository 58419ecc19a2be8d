/* Step rules for native code, from its unwind tables. */
#ifndef PROFILER_NATIVE_RULE_H
#define PROFILER_NATIVE_RULE_H

#include "arch/arch.h"

/* The rule that holds at the instruction containing PC. Takes locks: not for signal handlers. */
struct step_rule native_rule(uintptr_t pc);

#endif
