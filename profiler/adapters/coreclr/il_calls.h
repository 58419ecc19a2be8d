/* What the IL of a method calls. */
#ifndef PROFILER_ADAPTERS_CORECLR_IL_CALLS_H
#define PROFILER_ADAPTERS_CORECLR_IL_CALLS_H

#include "profiler/adapters/coreclr/api.h"
#include "profiler/core/inlining.h"

/* See enum call_name. NAME is a method's, as metadata has it. */
uint32_t il_call_name(const char16_t *name);

/* This is name_allocation() of struct runtime. */
uint32_t il_allocation_name(const void *class);

/* Returns FUNCTION's calls, with no info and no user yet. Returns null if it has no IL that can be
 * read, or if memory has run out. */
struct inlined_method *il_list_calls(clr_id function);

/* Whether FUNCTION is known to have neither a call nor a branch, as a property's accessor has. */
bool il_is_trivial(clr_id function);

#endif
