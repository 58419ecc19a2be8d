/* A composite ReadyToRun image holds the precompiled code of several assemblies. The runtime
 * reports those, but not the image itself, which is never unloaded. Any thread may call these
 * functions. */
#ifndef PROFILER_ADAPTERS_CORECLR_COMPOSITE_IMAGES_H
#define PROFILER_ADAPTERS_CORECLR_COMPOSITE_IMAGES_H

#include "profiler/base/process.h"

/* Call this for each such assembly that is loaded. */
void composite_images_note_part(void);

/* Finds such an image around PC. */
bool composite_images_find(uintptr_t pc, struct address_range *image);

#endif
