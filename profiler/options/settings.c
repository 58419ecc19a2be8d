#include "profiler/options/settings.h"

struct options settings;
atomic_uint active_features;
