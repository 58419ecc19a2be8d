/* The last few exceptions that each thread has raised. Weak handles follow them as they move, and
 * keep none alive. */
#ifndef PROFILER_ADAPTERS_CORECLR_RAISED_LATELY_H
#define PROFILER_ADAPTERS_CORECLR_RAISED_LATELY_H

#include "profiler/adapters/coreclr/api.h"

/* Returns whether EXCEPTION was among the calling thread's already. Before .NET 7 a profiler has no
 * handles, and the answer is always no. */
bool raised_lately_add(clr_id exception);

#endif
