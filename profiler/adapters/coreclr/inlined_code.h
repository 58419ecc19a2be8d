/* What the compiler says that it has inlined. It does so from .NET 7 on, in a process that was
 * started with CORECLR_INLINING_VARIABLE set. */
#ifndef PROFILER_ADAPTERS_CORECLR_INLINED_CODE_H
#define PROFILER_ADAPTERS_CORECLR_INLINED_CODE_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/core/inlining.h"

void inlined_code_listen(void);

/* Call this at the end of each compilation. Returns what was inlined into FUNCTION, which the
 * caller releases, or null. */
struct inlining *inlined_code_take(clr_id function);

/* Call this after that, if the method was optimized and is not dynamic. If the runtime is silent on
 * inlining, the log then says so. */
void inlined_code_note_optimized(void);

/* The ids of a module's methods, and of those instantiated over its types, are about to be freed.
 */
void inlined_code_forget_methods(void);

#endif
