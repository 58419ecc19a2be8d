/* The options that the recorder runs under: set before the first event, and constant afterwards. */
#ifndef PROFILER_SETTINGS_H
#define PROFILER_SETTINGS_H

#include "profiler/compiler.h"
#include "profiler/options.h"

extern INTERNAL struct options settings;

#endif
