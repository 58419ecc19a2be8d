/* Takes the code of collectible assemblies out of the code map as they are unloaded.
 *
 * The runtime has events for that, but their keyword also makes it list every method at exit, as if
 * it were unloaded too. That would slow the exit, and leave the last samples without names. */
#ifndef PROFILER_ADAPTERS_CORECLR_COLLECTIBLE_CODE_H
#define PROFILER_ADAPTERS_CORECLR_COLLECTIBLE_CODE_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/runtime/runtime.h"

/* Call this when a collectible module is loaded. Until then, the others cost nothing. */
void collectible_code_expect(void);

/* Call this for all code that has been compiled. */
void collectible_code_add(const struct code_info *code);

/* Call this before MODULE is unloaded. */
void collectible_code_forget_module(clr_id module);

#endif
