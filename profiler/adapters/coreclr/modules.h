/* The loaded modules. Any thread may ask, even while the program is stopped. */
#ifndef PROFILER_ADAPTERS_CORECLR_MODULES_H
#define PROFILER_ADAPTERS_CORECLR_MODULES_H

#include "format/pe/pe.h"
#include "profiler/adapters/coreclr/api.h"
#include "profiler/base/process.h"
#include "profiler/runtime/runtime.h"

/* These also record the load and the unload. The result has what GetModuleInfo2 says of it. */
uint32_t module_add(clr_id id, clr_id assembly);
void module_remove(clr_id id);

/* The texts last as long as the module. They are null for a module that is not known. */
struct image_info module_image(clr_id module);

/* IMAGE lasts as long as the module. It fails for one that was made in memory. */
bool module_open_headers(clr_id module, struct pe_image *image);

clr_id module_of_core_library(void);
clr_id module_of_program(void);

/* Finds the ReadyToRun image around PC. Such images are never unloaded. */
bool module_find_precompiled(uintptr_t pc, struct address_range *image);

#endif
