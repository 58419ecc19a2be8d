/* The steps of starting under Mono, which both entry points take. */
#ifndef PROFILER_ADAPTERS_MONO_INIT_H
#define PROFILER_ADAPTERS_MONO_INIT_H

#include "profiler/session/recorder.h"

/* Returns the options in a DESCRIPTION of the form NAME:OPTIONS. */
const char *mono_options_in(const char *description);

/* Finds the runtime that has code at CALLER. If it fails, the user has been told what they need to
 * know. */
bool mono_may_start(const char *description, const void *caller);

/* For the stand-in of Mono's own profiler, which has options and a format of its own. Returns
 * whether a recording now runs as requested. */
bool mono_start_as_requested(struct start_request request);

#endif
