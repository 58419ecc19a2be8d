/* Each listener sets the callbacks for one part of the runtime, and adds to coreclr.mask. */
#ifndef PROFILER_ADAPTERS_CORECLR_LISTENERS_H
#define PROFILER_ADAPTERS_CORECLR_LISTENERS_H

#include "profiler/adapters/coreclr/api.h"

void coreclr_listen_to_modules(void);
void coreclr_listen_to_threads(void);
void coreclr_listen_to_compiler(void);
void coreclr_listen_to_collector(void);
void coreclr_listen_to_objects(void);
void coreclr_listen_to_calls(void);
void coreclr_listen_to_heap(void);
void coreclr_listen_to_classes(void);

#endif
