/* The collections that heap shots force. With background collection on, the runtime walks its heap
 * only in one of these. A collection would end a no-GC region, so none is forced within one. */
#ifndef PROFILER_ADAPTERS_CORECLR_FORCED_GC_H
#define PROFILER_ADAPTERS_CORECLR_FORCED_GC_H

#include "profiler/adapters/coreclr/il_patches.h"

/* Call this in Initialize() if there may be heap shots. It also arranges for the shot at exit. */
void forced_gc_listen(void);

/* Call this when the core library has been loaded. It hooks the program's calls of System.GC. */
void forced_gc_follow_program(const struct core_library *library);

/* Until this is called the runtime is still starting, and a shot that falls due waits. */
void forced_gc_note_program_loaded(void);

/* Collects if a shot is owed and the program allows it. The calling thread must never have run
 * managed code.
 */
void forced_gc_run(void);

/* Call this at the start of each collection. Returns whether it may be a forced one. */
bool forced_gc_note_collection(void);

/* Notes in a new log what this runtime cannot do for its options. */
void forced_gc_tell_of_limits(void);

#endif
