#include "profiler/settings.h"

struct options settings;
