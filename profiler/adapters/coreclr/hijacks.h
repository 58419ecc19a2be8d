/* To stop a thread, the runtime may replace one of its return addresses. It keeps the true one in
 * its object for that thread, from where a sample copies it. */
#ifndef PROFILER_ADAPTERS_CORECLR_HIJACKS_H
#define PROFILER_ADAPTERS_CORECLR_HIJACKS_H

#include "profiler/adapters/coreclr/api.h"

/* Each thread calls these for itself, as it starts and before the runtime frees THREAD. */
void hijacks_follow_thread(clr_id thread);
void hijacks_forget_thread(clr_id thread);

#endif
